"""Makes the example files, with real models on data that scikit-learn ships. See README.md for credits."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent


def save(frame, name, **options):
    frame.to_csv(HERE / name, float_format="%.5g", lineterminator="\n", **{"index": False} | options)


def breast_cancer():
    """Three models, five folds. They see six of the thirty features, which leaves errors to look at."""
    data = load_breast_cancer(as_frame=True)
    names = ["radius", "texture", "smoothness", "compactness", "symmetry", "fractal dimension"]
    features, malignant = data.data[[f"mean {name}" for name in names]], data.target == 0
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(features, malignant))
    table = pd.DataFrame({"id": range(1, len(features) + 1), "fold": 0, "symmetry": features["mean symmetry"]})
    table["truth"] = malignant.map({True: "malignant", False: "benign"})
    for number, (_, test) in enumerate(folds, 1):
        table.loc[test, "fold"] = number
    models = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "forest": RandomForestClassifier(200, random_state=0),
        "tree": DecisionTreeClassifier(max_depth=4, random_state=0),
    }
    parts = []
    for name, model in models.items():
        probability = cross_val_predict(model, features, malignant, cv=folds, method="predict_proba")[:, 1]
        parts.append(table.assign(model=name, prob_malignant=probability))
    save(pd.concat(parts), "breast_cancer.csv")


def screening():
    """Two models on a validation and a test split. The one in use sees two features, and its rival all thirty."""
    data = load_breast_cancer(as_frame=True)
    train, rest = train_test_split(data.frame, train_size=0.25, stratify=data.target, random_state=0)
    valid, _ = train_test_split(rest, train_size=0.5, stratify=rest.target, random_state=0)
    table = pd.DataFrame({"split": "test", "y_true": 1 - rest.target})
    table.loc[valid.index, "split"] = "valid"
    for name, features in {"live": ["mean radius", "mean texture"], "candidate": data.feature_names}.items():
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(train[features], 1 - train.target)
        table[name] = model.predict_proba(rest[features])[:, 1]
    table = table.sort_index().melt(["split", "y_true"], var_name="model", value_name="y_prob")
    save(table, "screening.csv")


def digits():
    """Ten classes with a probability each, the same result as a bare matrix, and a rare class."""
    features, truth = load_digits(return_X_y=True)
    train, test, train_truth, test_truth = train_test_split(
        features,
        truth,
        test_size=0.5,
        stratify=truth,
        random_state=0,
    )
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(train, train_truth)
    table = pd.DataFrame(model.predict_proba(test)).add_prefix("prob_")
    table.insert(0, "y_pred", model.predict(test))
    table.insert(0, "y_true", test_truth)
    save(table, "digits.csv")
    save(
        pd.DataFrame(confusion_matrix(test_truth, table["y_pred"])),
        "matrix.csv",
        index=True,
        index_label="actual\\predicted",
    )

    # Is it an 8? One model ranks better, and the other does better at the usual threshold.
    rivals = {
        "forest": RandomForestClassifier(200, min_samples_leaf=3, random_state=0),
        "neighbours": KNeighborsClassifier(3),
    }
    scores = {
        f"score_{name}": own.fit(train, train_truth == 8).predict_proba(test)[:, 1] for name, own in rivals.items()
    }
    save(pd.DataFrame({"y_true": (test_truth == 8).astype(int), **scores}), "disagree.csv")


def pictures():
    """Two versions of a model on pictures of digits, of which some were smudged and a few mislabelled on purpose."""
    features, truth = load_digits(return_X_y=True)
    train, test, train_truth, test_truth = train_test_split(
        features,
        truth,
        train_size=0.6,
        stratify=truth,
        random_state=0,
    )
    random = np.random.default_rng(0)
    scanner, images = random.choice(["A", "B", "C", "D"], len(test)), test.reshape(-1, 8, 8)
    images[scanner == "C", 5:7] *= 0.25  # Its lower part is faint.
    labels = np.where(
        random.random(len(test)) < 0.02,
        (test_truth + random.integers(1, 10, len(test))) % 10,
        test_truth,
    )
    folder = HERE / "pictures"
    (folder / "png").mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame({"image": [f"png/{at + 1:03}.png" for at in range(len(test))], "scanner": scanner})
    table = table.assign(weekday=random.integers(1, 6, len(test)), y_true=labels)
    for name, image in zip(table["image"], images, strict=True):
        Image.fromarray((255 - image * 255 / 16).astype(np.uint8)).save(folder / name, optimize=True)
    models = {"old": LogisticRegression(C=0.002, max_iter=500), "new": RandomForestClassifier(200, random_state=0)}
    for name, model in models.items():
        scores = model.fit(train, train_truth).predict_proba(images.reshape(-1, 64))
        save(table.join(pd.DataFrame(scores.round(3)).add_prefix("prob_")), f"pictures/{name}.csv")


def digit_pairs():
    """Eight small data sets, three models and three seeds. Twelve training images leave errors to look at."""
    features, digit = load_digits(return_X_y=True)
    parts = []
    for first, second in [(1, 8), (3, 8), (3, 9), (5, 9), (8, 9), (1, 2), (7, 9), (2, 3)]:
        pair = (digit == first) | (digit == second)
        truth = (digit[pair] == second).astype(int)
        train, test, train_truth, test_truth = train_test_split(
            features[pair] / 16,
            truth,
            train_size=12,
            test_size=80,
            stratify=truth,
            random_state=0,
        )
        for seed in (1, 2, 3):
            models = {
                "network": MLPClassifier((16,), solver="lbfgs", alpha=0.3, max_iter=2000, random_state=seed),
                "forest": RandomForestClassifier(100, random_state=seed),
                "tree": DecisionTreeClassifier(random_state=seed),
            }
            scores = {
                f"prob_{name}": own.fit(train, train_truth).predict_proba(test)[:, 1].round(3)
                for name, own in models.items()
            }
            parts.append(
                pd.DataFrame({"dataset": f"{first} or {second}", "seed": seed, "y_true": test_truth, **scores}),
            )
    save(pd.concat(parts), "digit_pairs.csv")


if __name__ == "__main__":
    breast_cancer()
    screening()
    digits()
    pictures()
    digit_pairs()
