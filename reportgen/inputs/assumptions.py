"""What the reader inferred, as findings. `pin` holds the options that would state it outright."""

from collections.abc import Iterable, Sequence

from reportgen.results.records import Argument, Finding, note, warning


def assumed(kind: str, pin: Sequence[str] = (), *, risky: bool = False, **args: Argument) -> Finding:
    return (warning if risky else note)("assumed", kind=kind, **args, **({"pin": list(pin)} if pin else {}))


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for an assumption that several files or models share."""
    result: dict[str, Finding] = {}
    for finding in findings:
        subjects = {key: names for key in ("files", "models") if isinstance(names := finding.args.get(key), list)}
        key = repr([finding.code, [item for item in finding.args.items() if item[0] not in subjects]])
        if key not in result:
            result[key] = finding
        for subject, names in subjects.items():
            known = result[key].args[subject]
            assert isinstance(known, list)
            result[key].args[subject] = list(dict.fromkeys([*known, *names]))
    return list(result.values())
