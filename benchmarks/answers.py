"""Times reading the answers out of a million responses, beside loading them, and checks what was read.

python benchmarks/answers.py [--rows 1000000]
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.options.reading import FileOptions
from reportgen.read.open import open_table
from reportgen.read.responses.reader import read_responses
from reportgen.read.table import Request

TARGET = 3
LENGTH = 500
CLASSES = ["A", "B", "C", "D"]
WORDS = (
    "the a of it is not so option first second because however we see that this would answer question law force "
    "energy, mass. Therefore, A B C D consider each result value if then which follows."
)
# What stands before the reasoning, and after it. Each @ is the answer, and the last form has none.
FORMS = [
    ("", ".\n\nAnswer: @"),
    ("", ". So the answer is (@)."),
    ("", r". We get $\boxed{@}$"),
    ("", "。答案是@。"),
    ("<think>", "</think>\n@"),
    ('{"reasoning": "', '", "answer": "@"}'),
    ("@) The ", "."),
    ("Well, ", "."),
]


def responses(rows, seed=0):
    """Responses of about 500 characters that all differ, in equal shares of each form, and their answers."""
    random = np.random.default_rng(seed)
    prose = " ".join(random.choice(WORDS.split(), 200_000)).replace("answer is", "answer to")
    starts = random.integers(0, len(prose) - LENGTH, rows).tolist()
    forms = random.integers(0, len(FORMS), rows).tolist()
    answers = random.choice(CLASSES, rows).tolist()
    texts = []
    for row, (start, form, answer) in enumerate(zip(starts, forms, answers, strict=True)):
        before, after = (part.replace("@", answer) for part in FORMS[form])
        ending = f". That is case {row}{after}"
        texts.append(f"{before}text {prose[start : start + LENGTH - len(before) - len(ending) - 5]}{ending}")
    expected = [answer if form < len(FORMS) - 1 else None for form, answer in zip(forms, answers, strict=True)]
    return pl.DataFrame({"gold": answers, "response": texts}), pl.Series(expected)


def load(path):
    """Open the file and read its responses in parts, as a report does."""
    with ExitStack() as cleanup:
        table = open_table(str(path), FileOptions(), cleanup)
        return [part.read(Request(("gold", "response"))).frame["response"] for part in table.parts()]


def read(parts):
    spellings = {name: name for name in CLASSES}
    return pl.concat(read_responses(part, spellings)["label"] for part in parts)


def timed(work, repeats=3):
    """The least wall and processor seconds of some runs, and the result."""
    walls, processors = [], []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), time.process_time()
        result = work()
        walls.append(time.perf_counter() - wall)
        processors.append(time.process_time() - processor)
    return min(walls), min(processors), result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    frame, expected = responses(rows)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "responses.csv")
        frame.write_csv(path)
        del frame
        *bare, _ = timed(lambda: pl.read_csv(path).height)
        *loading, parts = timed(lambda: load(path))
    *reading, labels = timed(lambda: read(parts))
    assert labels.equals(expected)

    print(f"{rows:,} responses, {labels.count():,} read of {expected.count():,}; the target is at most {TARGET}x\n")
    print("| Time | Reading the answers | Loading | Ratio | `polars.read_csv` alone |\n|---|--:|--:|--:|--:|")
    for name, own, other, least in zip(("Wall", "Processor"), reading, loading, bare, strict=True):
        print(f"| {name} | {own:.2f} s | {other:.2f} s | {own / other:.1f}x | {least:.2f} s |")


if __name__ == "__main__":
    main()
