"""Simulated studies for `intervals.py`. Each function returns the arguments of `reportgen.evaluate`."""

import numpy as np

SEED_SD, SET_SD, INTERPLAY_SD = 0.15, 0.4, 0.15  # of a model's skill


def noise(random, shape, models):
    """Models err alike, as real ones do."""
    shared = random.normal(size=shape)
    return [0.6**0.5 * shared + 0.4**0.5 * random.normal(size=shape) for _ in range(models)]


def named(outputs):
    return dict(zip("abcdefghij", outputs, strict=False))


def scored(random, truth, skills):
    """A skill is the distance between the classes' mean logits: one number, or one for each row."""
    logits = (s * (truth - 0.5) + each for s, each in zip(skills, noise(random, truth.shape, len(skills)), strict=True))
    return {"y_true": truth, "y_score": named(1 / (1 + np.exp(-each)) for each in logits)}


def usual(random, rows, skills, share=0.35):
    truth = (random.random(rows) < share).astype(int)
    truth[:3] = 0, 1, 1
    return scored(random, truth, skills)


def labels_only(random, rows, skills):
    data = usual(random, rows, skills)
    return {"y_true": data["y_true"], "y_pred": named((each >= 0.5).astype(int) for each in data["y_score"].values())}


def ties(random, rows, skills):
    data = usual(random, rows, skills)
    return data | {"y_score": named((each * 4).round() / 4 for each in data["y_score"].values())}


def sparse(random, rows, skills):
    return usual(random, rows, [skill + 1 for skill in skills], share=0.05)


def near_perfect(random, rows, skills):
    return usual(random, rows, [skill + 2.2 for skill in skills])


def weighted(random, rows, skills):
    return usual(random, rows, skills) | {"weight": random.uniform(0.2, 3, rows)}


def heavy_weights(random, rows, skills):
    return usual(random, rows, skills) | {"weight": random.lognormal(0, 1.5, rows)}


def stratified(random, rows, skills):
    """Half of the rows are drawn from those that the first model flags, and half from the far commoner others."""
    population = rare_flags(random, 100 * rows, skills)
    is_flagged = population["y_score"]["a"] >= 0.5
    strata = [np.flatnonzero(is_flagged), np.flatnonzero(~is_flagged)]
    drawn = np.concatenate([random.choice(stratum, rows // 2, replace=False) for stratum in strata])
    return {
        "y_true": population["y_true"][drawn],
        "y_score": {name: scores[drawn] for name, scores in population["y_score"].items()},
        "weight": np.repeat([len(stratum) / (rows // 2) for stratum in strata], rows // 2),
    }


def rare_flags(random, rows, skills):
    """The population of `stratified`: 4% are positive, and a model flags about as many."""
    data = usual(random, rows, [skill + 1 for skill in skills], share=0.04)
    return data | {"y_score": {name: each / (each + 2 * (1 - each)) for name, each in data["y_score"].items()}}


def clustered(random, rows, skills):
    """Four rows to a cluster, which share their truth and half of their error."""
    data, cluster = usual(random, rows // 4, skills), np.arange(rows) // 4
    scores = (1 / (1 + (1 / each[cluster] - 1) * np.exp(random.normal(size=rows))) for each in data["y_score"].values())
    return {"y_true": data["y_true"][cluster], "y_score": named(scores), "cluster": cluster}


def four_classes(random, rows, skills):
    truth = random.choice(4, rows, p=[0.3, 0.3, 0.2, 0.2])
    errors = noise(random, (rows, 4), len(skills))
    scores = (np.exp(skill * np.eye(4)[truth] + each) for skill, each in zip(skills, errors, strict=True))
    return {"y_true": truth, "y_score": named(each / each.sum(axis=1, keepdims=True) for each in scores)}


def _guessed(random, rows, skills, shares):
    """Rare classes are harder, and a wrong answer is a class drawn by its share."""
    truth, wrong = random.choice(len(shares), (2, rows), p=shares / shares.sum())
    ease = np.linspace(0, -1, len(shares))[truth]
    right = (
        skill - 0.5 + ease + each > 0 for skill, each in zip(skills, noise(random, rows, len(skills)), strict=True)
    )
    return {"y_true": truth, "y_pred": named(np.where(each, truth, wrong) for each in right), "primary": "f1_macro"}


def long_tail(random, rows, skills):
    return _guessed(random, rows, skills, 1 / np.arange(1, 101))


def small_classes(random, rows, skills):
    return _guessed(random, rows, skills, np.ones(300))


def multilabel(random, rows, skills):
    return scored(random, (random.random((rows, 5)) < np.linspace(0.2, 0.5, 5)).astype(int), skills)


def rare_labels(random, rows, skills):
    data = scored(random, (random.random((rows, 20)) < 0.05).astype(int), skills)
    return data | {"primary": "average_precision_macro"}


def _stacked(parts, column):
    """Join studies end to end, and number them in `column`."""
    data = {key: np.concatenate([part[key] for part in parts]) for key in parts[0] if key != "y_score"}
    scores = {name: np.concatenate([part["y_score"][name] for part in parts]) for name in parts[0]["y_score"]}
    return data | {"y_score": scores, column: np.repeat(np.arange(len(parts)), len(parts[0]["y_true"]))}


def seeds(random, rows, skills, count=5):
    """All runs share the examples and most of the error. Each has a skill and some error of its own."""
    truth = usual(random, rows, skills)["y_true"]
    errors = noise(random, rows, len(skills))

    def run(skill, error):
        own = 0.8**0.5 * error + 0.2**0.5 * random.normal(size=rows)
        return 1 / (1 + np.exp(-random.normal(skill, SEED_SD) * (truth - 0.5) - own))

    return _stacked([{"y_true": truth, "y_score": named(map(run, skills, errors))} for _ in range(count)], "seed")


def three_seeds(random, rows, skills):
    return seeds(random, rows, skills, 3)


def seeds_on_own_rows(random, rows, skills):
    return _stacked([usual(random, rows, random.normal(skills, SEED_SD)) for _ in range(5)], "seed")


def five_folds(random, rows, skills):
    return _stacked([usual(random, rows // 5, random.normal(skills, SEED_SD)) for _ in range(5)], "fold")


def seeds_and_folds(random, rows, skills):
    return three_seeds(random, rows, skills) | {"fold": np.tile(np.arange(rows) % 5, 3)}


def _datasets(random, rows, skills, make, count, interplay):
    by_set = (random.normal(skills, interplay) + random.normal(0, SET_SD) for _ in range(count))
    return _stacked([make(random, rows, each) for each in by_set], "dataset")


def eight_datasets(random, rows, skills):
    return _datasets(random, rows, skills, usual, 8, INTERPLAY_SD)


def two_datasets(random, rows, skills):
    """The verdict speaks of these data sets alone, so equal models are equal on each."""
    return _datasets(random, rows, skills, usual, 2, 0.0)


def seeds_and_datasets(random, rows, skills):
    return _datasets(random, rows, skills, three_seeds, 6, INTERPLAY_SD)


def folds_and_datasets(random, rows, skills):
    return _datasets(random, rows, skills, five_folds, 3, 0.0)


def splits(random, rows, skills):
    parts = [
        usual(random, rows, [skill + 2 * (at == 0) + at % 2 for at, skill in enumerate(skills)]),
        usual(random, rows, skills),
    ]
    return _stacked(parts, "split") | {"split": np.repeat(["train", "test"], rows)}


def ten_models(random, rows, skills):
    return usual(random, rows, list(skills) * 5)
