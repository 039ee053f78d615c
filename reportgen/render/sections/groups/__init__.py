"""The By group section: folds, data sets, seeds, splits, slices and periods."""

from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.groups import chart, over_time
from reportgen.render.sections.groups.selection import groups_within
from reportgen.render.sections.groups.tables import average_table, describe_sizes, gap_table, group_table, whole_table
from reportgen.render.view import Values, View
from reportgen.results.records import Groups

__all__ = ["build", "describe_sizes", "gap_table", "groups_within", "whole_table"]

_MOST_PRINTED_MODELS = 3
_MOST_CHARTED_MODELS = 6


def _block(view: View, groups: Groups, store_key: str) -> Values | None:
    """Build the charts and the tables of one grouping column, if any model has estimates in it."""
    study = view.study
    models = view.best_first({estimate.model for estimate in view.results.estimates if estimate.by == groups.by})
    if not models:
        return None
    tabulated = cut_for_print(view, models, _MOST_PRINTED_MODELS)
    charted = tabulated[:_MOST_CHARTED_MODELS]
    is_time = groups is study.periods
    return {
        "title": view.say(f"groups.{groups.kind}", column=view.quote(groups.by)),
        "models": charted,
        "figure": None if is_time else chart.figure(view, groups, charted, store_key),
        "over_time": over_time.figures(view, groups, charted) if is_time else [],
        "gaps": gap_table(view, groups, charted),
        "averages": average_table(view, groups, tabulated) if groups.are_replicates else None,
        "table": group_table(view, groups, tabulated),
        "remark": view.say.showing("groups.best_models", len(charted), len(models)),
        "is_asked_for": groups is study.splits or groups in study.slices,
    }


def build(view: View) -> Values | None:
    """Build the section, with a block for each grouping column."""
    blocks = []
    for index, groups in enumerate(view.results.groups):
        if block := _block(view, groups, store_key=f"groups{index}"):
            blocks.append(block)
    return {"blocks": blocks} if blocks else None
