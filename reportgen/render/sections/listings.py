"""The names by which the page's scripts know the lists of examples, such as `wrong` or `cell-0-2`."""

from reportgen.render.view import View
from reportgen.results.records import Listing


def _name(kind: str, indices: list[int]) -> str:
    return "-".join([kind, *map(str, indices)])


def listing_name(view: View, listing: Listing) -> str:
    """Name a list by its kind, and the indices of the classes, the rival or the weak spot that it is about."""
    indices = []
    if listing.kind == "cell":
        none = len(view.class_index)  # the row and the column after the last class
        indices += [none if label is None else view.class_index[label] for label in (listing.label, listing.predicted)]
    elif listing.label is not None:
        indices.append(view.class_index[listing.label])
    if listing.rival is not None:
        indices.append(view.index[listing.rival])
    if listing.spot is not None:
        indices.append(listing.spot)
    return _name(listing.kind, indices)


def listing_link(view: View, model: str, kind: str, *indices: int) -> str:
    """Return what a control needs to open one of a model's lists; "" if the page has no such list."""
    name = _name(kind, list(indices))
    stored_lists = view.store.facts.get("lists", {}).get(view.index[model], ())
    return f"{view.index[model]} {name}" if name in stored_lists else ""
