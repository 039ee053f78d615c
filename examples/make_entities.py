"""Makes the files in `entities/`. The sentences come from templates, and the two taggers are simulated."""

import random
from pathlib import Path

FOLDER = Path(__file__).parent / "entities"
SENTENCES = 400

NAMES = {
    "PER": ["Ana", "Ben Alder", "Chen", "Dara Finch", "Eli", "Farah Moss", "Goran", "Hana van Reed", "Ivo Lark"],
    "LOC": ["Northtown", "Lake Amber", "Port Willow", "Eastvale", "Old Mill Bay", "Greenridge", "Cape Thistle"],
    "ORG": ["Acme", "Northtown Rowing Club", "Eastvale Bakery", "Blue Kettle Press", "Lark and Finch", "Widget Works"],
    "DATE": ["Monday", "last spring", "3 May", "next week", "the end of June", "Friday"],
}
TEMPLATES = [
    "PER moved to LOC .",
    "PER joined ORG after a year in LOC .",
    "ORG will open an office in LOC by DATE .",
    "The road from LOC to LOC stays closed until DATE .",
    "PER and PER wrote the report for ORG .",
    "A spokesperson for ORG declined to comment .",
    "Nobody has heard from PER since DATE .",
    "The ferry to LOC was late again .",
    "ORG thanked PER for the gift .",
    "The meeting ended without a vote .",
]
MISTAKEN_FOR = {"PER": "ORG", "LOC": "ORG", "ORG": "LOC", "DATE": "ORG"}
DIFFICULTY = {"PER": 0.7, "LOC": 0.9, "ORG": 1.8, "DATE": 0.6}
ERROR_RATES = {"small": 0.2, "large": 0.12}


def as_tags(kind, length):
    return [f"B-{kind}"] + [f"I-{kind}"] * (length - 1)


def tag_entity(kind, length, is_wrong, rng):
    """Tag an entity rightly; or else miss it, mistake its type, or drop its last word."""
    if not is_wrong:
        return as_tags(kind, length)
    error = rng.choice(["missed", "type", "boundary"] if length > 1 else ["missed", "type"])
    if error == "missed":
        return ["O"] * length
    if error == "type":
        return as_tags(MISTAKEN_FOR[kind], length)
    return [*as_tags(kind, length - 1), "O"]


def tag_sentence(template, rng):
    """Fill in a template. Return its words, its true tags, and each tagger's."""
    words, truth = [], []
    predicted = {model: [] for model in ERROR_RATES}
    for slot in template.split():
        if slot in NAMES:
            name = rng.choice(NAMES[slot]).split()
            words += name
            truth += as_tags(slot, len(name))
            ease = rng.random()  # The taggers tend to fail on the same entities.
            for model, rate in ERROR_RATES.items():
                luck = ease if rng.random() < 0.7 else rng.random()
                predicted[model] += tag_entity(slot, len(name), luck < rate * DIFFICULTY[slot], rng)
        else:
            words.append(slot)
            truth.append("O")
            looks_like_name = len(slot) > 4
            for model, rate in ERROR_RATES.items():
                predicted[model].append("B-ORG" if looks_like_name and rng.random() < rate / 5 else "O")
    return words, truth, predicted


def main():
    rng = random.Random(0)
    sentences = [tag_sentence(rng.choice(TEMPLATES), rng) for _ in range(SENTENCES)]
    FOLDER.mkdir(exist_ok=True)
    for model in ERROR_RATES:
        blocks = []
        for words, truth, predicted in sentences:
            blocks.append("".join(" ".join(row) + "\n" for row in zip(words, truth, predicted[model], strict=True)))
        (FOLDER / f"{model}.conll").write_text("\n".join(blocks), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
