"""Seeded tags, and the same spans in each scheme."""

import numpy as np

TYPES = ("LOC", "PER", "WORK-OF-ART")


def random_spans(rng, length):
    spans, position = [], 0
    while position < length:
        size = min(int(rng.integers(1, 4)), length - position)
        if rng.random() < 0.35:
            spans.append((position, position + size, str(rng.choice(TYPES))))
        position += size
    return spans


def as_tags(spans, length, scheme="IOB2"):
    tags = ["O"] * length
    for start, end, kind in spans:
        prefixes = ["B"] + ["I"] * (end - start - 1)
        if scheme == "IOB1" and not (start and tags[start - 1][2:] == kind):
            prefixes[0] = "I"
        if scheme in ("IOBES", "BILOU", "BMES"):
            prefixes[-1] = "E" if end - start > 1 else "S"
        letters = {"BILOU": {"E": "L", "S": "U"}, "BMES": {"I": "M"}}.get(scheme, {})
        tags[start:end] = [f"{letters.get(prefix, prefix)}-{kind}" for prefix in prefixes]
    return tags


def true_tags(seed, sentences=120, scheme="IOB2"):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 14, sentences).tolist()
    return [as_tags(random_spans(rng, length), length, scheme) for length in lengths]


def with_errors(truth, seed, rate=0.15):
    """Replace some tags at random, which also makes ill-formed sequences."""
    rng = np.random.default_rng([seed, 1])
    tags = sorted({tag for sentence in truth for tag in sentence})
    return [[str(rng.choice(tags)) if rng.random() < rate else tag for tag in sentence] for sentence in truth]
