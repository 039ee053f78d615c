"""Which of a column's groups are shown, where there is no room for all."""

from reportgen.render.view import View
from reportgen.results.records import Groups
from reportgen.results.saved_study import has_order


def _weakest_first(view: View, groups: Groups) -> list[str]:
    """Sort the groups by the leader's primary metric. Those without a value come last."""
    sign = 1 if view.higher_is_better else -1

    def strength(name: str) -> tuple[bool, float]:
        estimate = view.estimates.in_group(view.ranked[0], *view.primary, groups.by, name)
        if estimate is None or estimate.value is None:
            return True, 0.0
        return False, sign * estimate.value

    return sorted(groups.names, key=strength)


def groups_within(view: View, groups: Groups, most: int) -> tuple[list[str], str]:
    """Pick the groups to show, and remark on the rest.

    They are in order if they have one and all fit. Else they are the latest periods, or the weakest groups.
    """
    count = len(groups.names)
    if count <= most:
        return (groups.names if has_order(view.results, groups) else _weakest_first(view, groups)), ""
    if groups is view.study.periods:
        return groups.names[-most:], view.say("groups.latest", shown=most, count=count)
    return _weakest_first(view, groups)[:most], view.say("groups.weakest", shown=most, count=count)
