"""The charts' specifications, and Vega for the page. Nothing here fetches anything."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reportgen.render.cache import load_or_make
from reportgen.render.charts.figure import Figure, Rows, Store
from reportgen.render.wording.language import language
from reportgen.shipped import shipped_folder
from reportgen.version import __version__

# SVG text ignores `lang`, and gets Japanese letter forms unless a Chinese font is named.
CHINESE_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
FONTS = ("Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans", *CHINESE_FONTS)
# The kinds of chart that a page can draw.
KINDS = (
    "pr",
    "roc",
    "roc_log",
    "gain",
    "lift",
    "f_beta",
    "reliability",
    "histogram",
    "leaders",
    "forest",
    "groups",
    "ranks",
    "history",
    "over_time",
    "decision",
    "coverage",
)
_SKELETON_SOURCES = ("kinds.py", "curves.py", "intervals.py", "scores.py", "parts.py", "palette.py")


@cache
def _skeleton_key(lang: str, wording: str | None) -> str:
    """Return a hash of the code and the sentences that skeletons are made from, so that a change renews them.

    Altair's major version is that of the Vega-Lite that it writes. Within it, any release's skeletons will do.
    """
    vega_lite = version("altair").partition(".")[0]
    sources = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SKELETON_SOURCES]
    made_from = json.dumps([__version__, vega_lite, sources, language(lang, wording).sentences])
    return hashlib.sha256(made_from.encode()).hexdigest()


def skeleton(kind: str, lang: str, printed: bool, wording: str | None = None) -> dict[str, Any]:
    """Return a chart's specification without data. It is cached, since Altair takes over a second."""

    def make() -> bytes:
        from reportgen.render.charts import kinds, parts

        context = parts.Context(say=language(lang, wording), printed=printed)
        return json.dumps(kinds.skeleton(kind, context)).encode()

    key = f"{_skeleton_key(lang, wording)}{printed}"
    spec: dict[str, Any] = json.loads(load_or_make(kind, key, make))
    return spec


def _bundle() -> bytes:
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]


def script() -> str:
    """Return Vega with its notices, wrapped to leak no globals, and with nothing that ends a script element."""
    bundle = load_or_make("vega", version("vl-convert-python"), _bundle).decode()
    bundle = bundle.replace("</script", "<\\/script").replace("<!--", "\\x3C!--").replace("\r", "")
    notice = (shipped_folder("templates") / "vega-notice.txt").read_text(encoding="utf-8")
    return f"/*!\n{notice}*/\n(() => {{\n{bundle}\n}})();\n"


def _with_styles(rows: Rows, store: Store) -> Rows:
    """Add its model's name, colour, dash and shape to each row that has a model."""
    styled = []
    for row in rows:
        model_index = row.get("m", -1)
        styled.append(row | store.styles[model_index] if model_index >= 0 else row)
    return styled


def filled(figure: Figure, store: Store, lang: str, wording: str | None = None) -> dict[str, Any]:
    """Return a figure's specification for print, with its data."""
    spec = skeleton(figure.kind, lang, printed=True, wording=wording)
    datasets = spec.setdefault("datasets", {})
    for name, key in figure.data.items():
        rows = store.data.get(key.replace("{}", figure.variant), [])
        datasets[name] = _with_styles(rows, store)
    settings = {"names": figure.names, "hidden": store.hidden}
    for parameter in spec["params"]:
        if parameter["name"] in settings:
            parameter["value"] = settings[parameter["name"]]
    return spec
