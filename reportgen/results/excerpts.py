"""Cuts a long sentence short around its entities, so that its errors stay in view."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from reportgen.results.records import Entity, Sentence

_GAP = " … "
_LEAST_CONTEXT = 20  # characters on either side of an entity's end
_LONGEST_WORD = 15
_CHARACTERS_PER_ENTITY = 20  # that an entity is taken to cost where there is no text

Stretch = tuple[int, int]


def _by_need(entities: Sequence[Entity], is_wanted: Callable[[Entity], bool]) -> tuple[list[Entity], list[Entity]]:
    """Split off the first wanted entity of each sort, which must stay. Of the others, the errors come first."""
    firsts: dict[object, Entity] = {}
    for entity in filter(is_wanted, entities):
        firsts.setdefault((entity.truth, entity.predicted, entity.error), entity)
    needed = set(firsts.values())
    others = [entity for entity in entities if entity not in needed]
    return list(firsts.values()), sorted(others, key=lambda entity: (not is_wanted(entity), entity.error is None))


def _around(text: str, place: int, context: int) -> Stretch:
    """Return the stretch around a place, widened to whole words where a space is near."""
    start = max(0, place - context)
    end = min(len(text), place + context)
    space_before = text.rfind(" ", max(0, start - _LONGEST_WORD), start)
    space_after = text.find(" ", end, end + _LONGEST_WORD)
    if start <= _LONGEST_WORD:
        start = 0
    elif space_before >= 0:
        start = space_before + 1
    return start, max(end, space_after)


def _widened(stretches: list[Stretch], text: str, entity: Entity, context: int) -> list[Stretch]:
    """Add the stretches around both ends of an entity, and merge those that nearly touch."""
    merged: list[Stretch] = []
    for start, end in sorted([*stretches, _around(text, entity.start, context), _around(text, entity.end, context)]):
        if merged and start <= merged[-1][1] + len(_GAP):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _stretches(text: str, needed: list[Entity], others: list[Entity], longest: int) -> list[Stretch]:
    """Choose the stretches to keep: those of the needed entities, and of as many others as there is room for."""
    with_context = len(needed) + sum(entity.error is not None for entity in others)
    context = max(_LEAST_CONTEXT, longest // (3 * max(1, with_context)))
    stretches: list[Stretch] = []
    for entity in needed:
        stretches = _widened(stretches, text, entity, context)
    for entity in others:
        wider = _widened(stretches, text, entity, context)
        if sum(end - start for start, end in wider) > longest:
            break
        stretches = wider
    return stretches or [(0, longest)]


def _with_entities(sentence: Sentence, kept: Sequence[Entity]) -> Sentence:
    """Give a sentence fewer entities, and count the errors that it loses."""
    lost = sum(entity.error is not None for entity in sentence.entities)
    lost -= sum(entity.error is not None for entity in kept)
    return replace(sentence, entities=tuple(kept), errors_left_out=sentence.errors_left_out + lost)


def excerpt(
    sentence: Sentence, shown: Sequence[str], longest: int, is_wanted: Callable[[Entity], bool] = lambda _: True
) -> tuple[Sentence, list[str]]:
    """Cut the marked text among the shown ones to about `longest` characters, and move the entities with it.

    One wanted entity of each sort always stays, so that the sentence shows why it is in any of its lists.
    """
    texts = list(shown)
    if sentence.column is None:
        needed, others = _by_need(sentence.entities, is_wanted)
        chosen = {*needed, *others[: max(0, longest // _CHARACTERS_PER_ENTITY - len(needed))]}
        return _with_entities(sentence, [entity for entity in sentence.entities if entity in chosen]), texts

    text = texts[sentence.column]
    if len(text) <= longest:
        return sentence, texts
    stretches = _stretches(text, *_by_need(sentence.entities, is_wanted), longest)
    short_text = ""
    new_places: dict[int, int] = {}
    for start, end in stretches:
        if start:
            short_text += _GAP if short_text else _GAP.lstrip()
        new_places |= {place: len(short_text) + place - start for place in range(start, end + 1)}
        short_text += text[start:end]
    texts[sentence.column] = short_text + (_GAP.rstrip() if stretches[-1][1] < len(text) else "")
    kept = [
        replace(entity, start=new_places[entity.start], end=new_places[entity.end])
        for entity in sentence.entities
        if entity.start in new_places and entity.end in new_places
    ]
    return _with_entities(sentence, kept), texts
