"""Makes `judge/responses.csv`. Its texts come from templates, and the raters and the judge are simulated."""

import csv
import random
from pathlib import Path

FILE = Path(__file__).parent / "judge" / "responses.csv"
ITEMS = 400
OTHER = {"pass": "fail", "fail": "pass"}
# How often each is wrong, on an item of average difficulty.
RATER_ERROR = 0.08
JUDGE_ERRORS = {"response_short": 0.19, "response_reasoned": 0.06}

REASONS = {
    "pass": ["The reply answers the question.", "Every step follows from the last.", "The facts match the source."],
    "fail": ["The reply skips half of the question.", "The total is added up wrongly.", "It cites no source."],
}
FORMS = {
    "response_short": ["{label}", "{Label}.", "**{Label}**", "{LABEL}"],
    "response_reasoned": [
        "{reason} Verdict: {label}",
        '{{"reason": "{reason}", "verdict": "{label}"}}',
        "<think>It could be a {other}.</think> {Label}. {reason}",
    ],
}
WITHOUT_ANSWER = ["It could pass or fail, depending on the rubric.", "I cannot judge this reply.", ""]


def opinion(quality, error_rate, difficulty, rng):
    """Return the item's quality, or by mistake its opposite."""
    return OTHER[quality] if rng.random() < error_rate * difficulty else quality


def response(label, forms, rng):
    """Word a verdict. A few responses give none."""
    if rng.random() < 0.01:
        return rng.choice(WITHOUT_ANSWER)
    words = {"label": label, "Label": label.title(), "LABEL": label.upper(), "other": OTHER[label]}
    return rng.choice(forms).format(reason=rng.choice(REASONS[label]), **words)


def item(number, rng):
    """Make one row. The third rater skips one item in five."""
    quality = "pass" if rng.random() < 0.6 else "fail"
    difficulty = 2 * rng.random()
    row = {"id": number}
    for rater in ("r1", "r2", "r3"):
        row[rater] = opinion(quality, RATER_ERROR, difficulty, rng)
    if rng.random() < 0.2:
        row["r3"] = ""
    for column, error_rate in JUDGE_ERRORS.items():
        row[column] = response(opinion(quality, error_rate, difficulty, rng), FORMS[column], rng)
    return row


def main():
    rng = random.Random(0)
    rows = [item(number, rng) for number in range(1, ITEMS + 1)]
    with FILE.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
