"""Simulates how often the intervals of entities hold the truth, and how often equal taggers get a decided verdict.

    python benchmarks/entity_intervals.py [--trials 1000]

A sentence has 0 to 4 entities of three types. Sentences differ in how hard they are, and so do documents, partly for
both taggers and partly for each alone. The truth is the same metric on 200,000 sentences.
"""

import argparse
from collections import Counter

import numpy as np
import polars as pl

import reportgen

TYPES = ("PER", "LOC", "ORG")
TYPE_SHARES = (0.5, 0.3, 0.2)
UNEQUAL, EQUAL = (1.6, 1.2), (1.6, 1.6)
POPULATION = 200_000
METRICS = ("f1_micro", "precision_micro", "recall_micro", "f1_macro", "Δ f1_micro")
# How many units there are, and the sentences in each.
CASES = [(30, 1), (100, 1), (500, 1), (30, 10), (100, 10)]


def tagged(random, kind, is_right):
    """Return a tagger's three tags for an entity, with perhaps a spurious entity after it."""
    name = TYPES[kind]
    if is_right:
        tags = [f"B-{name}", f"I-{name}"]
    else:
        other = TYPES[(kind + 1) % len(TYPES)]
        tags = [[f"B-{other}", f"I-{other}"], [f"B-{name}", "O"], ["O", "O"]][random.integers(3)]
    return [*tags, f"B-{name}" if random.random() < 0.06 else "O"]


def corpus(random, units, sentences_each, skills):
    """Return a table with a sentence a row."""
    rows = []
    for unit in range(units):
        of_unit = 0.7 * random.normal() + 0.4 * random.normal(size=2)
        for _ in range(sentences_each):
            ease = skills + of_unit + 0.5 * random.normal()
            row = {"labels": ["O"], "a": ["O"], "b": ["O"], "text": unit}
            for kind in random.choice(len(TYPES), random.integers(5), p=TYPE_SHARES):
                row["labels"] += [f"B-{TYPES[kind]}", f"I-{TYPES[kind]}", "O"]
                hardness = random.logistic() + 0.6 * random.normal(size=2)
                for model, is_right in zip("ab", hardness < ease, strict=True):
                    row[model] += tagged(random, kind, is_right)
            rows.append(row)
    return pl.DataFrame(rows)


def evaluated(seed, units, sentences_each, skills):
    """Return the report's content on one simulated corpus."""
    random = np.random.default_rng([seed, units, sentences_each, skills == EQUAL])
    table = corpus(random, units, sentences_each, skills)
    cluster = "text" if sentences_each > 1 else ""
    return reportgen.evaluate_table(table, truth="labels", pred=["a", "b"], cluster=cluster, beta=1).to_dict()


def intervals(content):
    """Return tagger a's overall estimates, and the differences."""
    found = {each["metric"]: each for each in content["estimates"] if each["model"] == "a" and "class" not in each}
    return found | {f"Δ {each['metric']}": each | {"value": each["difference"]} for each in content["comparisons"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials

    truth = intervals(evaluated(0, POPULATION, 1, UNEQUAL))
    print(f"| % | {' | '.join(f'`{metric}`' for metric in METRICS)} | **False winners** |")
    print("|---" + "|--:" * (len(METRICS) + 1) + "|")
    for units, sentences_each in CASES:
        counts = Counter()
        for trial in range(trials):
            found = intervals(evaluated(trial, units, sentences_each, UNEQUAL))
            for metric in METRICS:
                counts[metric] += found[metric]["low"] <= truth[metric]["value"] <= found[metric]["high"]
            counts["winners"] += evaluated(trial, units, sentences_each, EQUAL)["verdict"]["decided"]
        name = f"{units} {'documents' if sentences_each > 1 else 'sentences'}"
        rates = [f"{100 * counts[column] / trials:.1f}" for column in (*METRICS, "winners")]
        print(f"| {name} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
