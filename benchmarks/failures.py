"""Measures the search for weak spots and the marking of suspect labels, and prints tables as Markdown.

    python benchmarks/failures.py [--trials 200] [spots] [labels] [speed]

`labels` needs cleanlab and `speed` needs sliceline; both are in the `bench` extra.
"""

import argparse
import tempfile
import time

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import minmax_scale

import reportgen

WORDS = np.array([f"w{at}" for at in range(300)])


def features(random, rows):
    """Six columns of categories and six of numbers."""
    columns = {
        f"c{at}": np.array(list("abcdefghijklmnopqrst"))[random.integers(0, size, rows)]
        for at, size in enumerate((2, 3, 4, 5, 10, 20))
    }
    return columns | {f"x{at}": random.normal(size=rows).round(3) for at in range(6)}


def study(random, design, rows=10_000, rate=0.08):
    """Return the arguments of `evaluate`, the rows of the planted spot, and its columns."""
    columns, truth, options = features(random, rows), random.integers(0, 3, rows), {}
    chance, spot, names = np.full(rows, rate), np.zeros(rows, bool), set()
    if design == "a category":
        spot, names = columns["c5"] == "a", {"c5"}
    elif design == "a category and a number":
        spot, names = (columns["c2"] == "a") & (columns["x0"] > 0.8416), {"c2", "x0"}
    elif design == "two numbers, off the deciles":
        spot, names = (columns["x1"] <= -0.76) & (columns["x2"] > 0.76), {"x1", "x2"}
    elif design == "a word":
        texts = WORDS[random.integers(0, len(WORDS), (rows, 15))]
        columns["text"] = np.array([" ".join(words) for words in texts])
        spot, names = (texts == "w7").any(axis=1), {"text"}
    elif design == "none; a hard class that a column hints at":
        chance *= np.array([0.5, 0.5, 3])[truth]
        columns["x0"] = columns["x0"] + 1.5 * (truth == 2)
    elif design == "none; 200 clusters that differ":
        cluster = random.integers(0, 200, rows)
        columns = {name: values[cluster] for name, values in columns.items()}
        chance, options = random.beta(1, 11, 200)[cluster], {"cluster": cluster}
    elif design == "none; uneven weights":
        options = {"weight": random.lognormal(0, 1, rows)}
    pred = np.where(random.random(rows) < np.where(spot, 3, 1) * chance, (truth + 1) % 3, truth)
    return {"y_true": truth, "y_pred": pred, "discover": columns, **options}, spot, names


def rows_of(spot, columns):
    tests = {"=": np.equal, "<=": np.less_equal, ">": np.greater}
    tests["has"] = lambda texts, word: np.array([word in text.split() for text in texts])
    return np.logical_and.reduce([tests[c["op"]](columns[c["column"]], c["value"]) for c in spot["conditions"]])


def spots(trials):
    print("| Planted spot | Found first | Any other spot reported |\n|---|--:|--:|")
    planted = ("a category", "a category and a number", "two numbers, off the deciles", "a word")
    unplanted = (
        "none",
        "none; a hard class that a column hints at",
        "none; 200 clusters that differ",
        "none; uneven weights",
    )
    for design in (*planted, *unplanted):
        first = others = 0
        for trial in range(trials):
            arguments, truly, names = study(np.random.default_rng(trial), design)
            found = reportgen.evaluate(**arguments).to_dict().get("weak_spots", [])
            is_first = False
            if found and set(found[0]["columns"]) == names:
                rows = rows_of(found[0], arguments["discover"])
                is_first = (rows & truly).sum() >= 0.5 * (rows | truly).sum()
            first, others = first + is_first, others + (len(found) > is_first)
        print(
            f"| {design} | {f'{first / trials:.1%}' if design in planted else ''} | {others / trials:.1%} |",
            flush=True,
        )


def suspects(given, scores):
    with tempfile.TemporaryDirectory() as folder:
        reportgen.evaluate(given, y_score=scores, show={"at": range(len(given))}).save(folder, sections="mistakes")
        return np.isin(range(len(given)), pl.read_csv(f"{folder}/errors.csv").filter("suspect_label")["at"])


def labels(trials):
    from cleanlab.filter import find_label_issues

    print("| Data and model | Flips | reportgen | cleanlab |\n|---|---|--:|--:|")
    models = {"logistic": LogisticRegression(max_iter=300), "forest": RandomForestClassifier(60, random_state=0)}
    for name, load, model in (
        ("digits", load_digits, "logistic"),
        ("digits", load_digits, "forest"),
        ("breast cancer", load_breast_cancer, "logistic"),
        ("breast cancer", load_breast_cancer, "forest"),
    ):
        data, truth = load(return_X_y=True)
        size = truth.max() + 1
        for flips in ("6%, to any class", "6%, to the next class", "none") if size > 2 else ("6%", "none"):
            results = []
            for trial in range(max(1, trials // 20)):
                random = np.random.default_rng(trial)
                flipped = random.random(len(truth)) < (0.06 if flips != "none" else 0)
                given = (truth + flipped * (1 if "next" in flips else random.integers(1, size, len(truth)))) % size
                folds = StratifiedKFold(5, shuffle=True, random_state=trial)
                scores = cross_val_predict(models[model], minmax_scale(data), given, cv=folds, method="predict_proba")
                ours = suspects(given, scores)
                marks = (ours, find_label_issues(given, scores, n_jobs=1))
                results.append(
                    [2 * (m & flipped).sum() / (m.sum() + flipped.sum()) if flipped.any() else m.mean() for m in marks],
                )
            cells = (
                f"{value:.1%} flagged" if flips == "none" else f"F1 {value:.3f}" for value in np.mean(results, axis=0)
            )
            print(f"| {name}, {model} | {flips} |", " | ".join(cells), "|", flush=True)


def speed(_):
    """sliceline is given the columns in bins, and that is not timed. Each has run once before, for its imports."""
    from sliceline.slicefinder import Slicefinder

    times = {}
    for rows in (10_000, 1_000_000):
        arguments, *_ = study(np.random.default_rng(0), "a category and a number", rows)
        codes = [
            np.unique(values, return_inverse=True)[1]
            if name[0] == "c"
            else np.digitize(values, np.quantile(values, np.arange(1, 10) / 10))
            for name, values in arguments["discover"].items()
        ]
        binned, wrong = np.stack(codes, axis=1), (arguments["y_true"] != arguments["y_pred"]).astype(float)
        start = time.perf_counter()
        reportgen.evaluate(**arguments)
        middle = time.perf_counter()
        Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=20, verbose=False).fit(binned, wrong)
        times = {"reportgen": middle - start, "sliceline": time.perf_counter() - middle}
    print(
        "1,000,000 rows and 12 columns:",
        ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()),
        end="",
    )
    print(f"; {times['sliceline'] / times['reportgen']:.1f}x")


def main():
    works = {"spots": spots, "labels": labels, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="*", metavar="WORK", help=f"of {', '.join(works)}; default all")
    parser.add_argument("--trials", type=int, default=200)
    given = parser.parse_args()
    for name in given.only or works:
        works[name](given.trials)
        print()


if __name__ == "__main__":
    main()
