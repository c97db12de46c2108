"""Run every cross-validated estimator at its defaults on raw real tables, beside cv.glmnet and a tuned SVR.

    python benchmarks/defaults.py --rscript Rscript

Each table is split into three shuffled parts, and each part is predicted from the others, whose rows keep their order.
The error is the root of the mean held-out deviance, which for a numeric y is the RMSE. Prints a summary, and each
table on which our error is more than 10% above the peer's.
"""

import argparse
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from joblib import Memory
from raw_tables import predictors, tables, tasks
from scipy.special import expit, softmax, xlogy
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sparse_peers import Peer, read_fit, write_task
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from svrpath_nb import PathSVRCV, SparseClassifierCV, SparseRegressorCV

MIXES = {"lasso": 1.0, "elastic net": 0.5, "ridge": 0.0}


def by_glmnet(X, y, X_new, family, l1_ratio, glmnet):
    "The mean response at `X_new`, from cv.glmnet at lambda.min; NaN if it fails."
    classes = len(np.unique(y)) if family == "multinomial" else None
    with tempfile.TemporaryDirectory() as folder:
        task = write_task(Path(folder, "task"), X, y, family=family, l1_ratio=l1_ratio, standardize=True)
        if not np.isfinite(glmnet.run(task, 0, 60, "defaults")):
            return np.full((len(X_new), classes) if classes else len(X_new), np.nan)
        (intercept,), (coef,) = read_fit(task, X.shape[1], classes)
    eta = X_new @ coef.T + intercept
    means = {"binomial": expit, "poisson": np.exp, "gaussian": np.asarray}
    return softmax(eta, axis=1) if classes else means[family](eta)


def by_grid(X, y, X_new):
    "Predictions of an SVR on standardised y, with C and γ tuned on five shuffled folds."
    grid = {"C": 4.0 ** np.arange(-2, 5), "gamma": 4.0 ** np.arange(-3, 2) / (X.shape[1] * X.var())}
    search = GridSearchCV(SVR(), grid, cv=KFold(5, shuffle=True, random_state=0), scoring="neg_mean_squared_error")
    return TransformedTargetRegressor(search, transformer=StandardScaler()).fit(X, y).predict(X_new)


def deviances(family, y, mean):
    if family == "gaussian":
        return (y - mean) ** 2
    if family == "poisson":
        return 2 * (xlogy(y, y / mean) - y + mean)
    chance = mean[np.arange(len(y)), y] if mean.ndim == 2 else np.where(y == 1, mean, 1 - mean)
    return -2 * np.log(np.maximum(chance, 1e-5))  # glmnet's own floor


def contests(task, y, peers):
    "For each contest: its name, the family, our estimator, and the peer as a function of X, y and X_new."
    family = task if task != "classes" else "binomial" if y.max() == 1 else "multinomial"
    for mix, l1_ratio in MIXES.items():
        options = {"l1_ratio": l1_ratio, "progress": False}
        ours = SparseClassifierCV(**options) if task == "classes" else SparseRegressorCV(family=family, **options)
        yield f"{task}, {mix}", family, ours, lambda *data, a=l1_ratio: peers["glmnet"](*data, family, a)
    if task == "gaussian":
        def scaled_grid(X, y, X_new):
            scaler = StandardScaler().fit(X)
            return peers["grid"](scaler.transform(X), y, scaler.transform(X_new))

        yield "SVR, scaled X", family, make_pipeline(StandardScaler(), PathSVRCV()), scaled_grid
        yield "SVR, raw X", family, PathSVRCV(), peers["grid"]


def held_out_errors(X, y, family, ours, peer):
    "Our error and the peer's."
    classes, total = family in ("binomial", "multinomial"), np.zeros(2)
    for train, test in (StratifiedKFold if classes else KFold)(3, shuffle=True, random_state=0).split(X, y):
        ours.fit(X.iloc[train], y[train])
        mean = ours.predict_proba(X.iloc[test]) if classes else ours.predict(X.iloc[test])
        theirs = peer(X.to_numpy()[train], y[train], X.to_numpy()[test])
        total += [deviances(family, y[test], each).sum() for each in (mean, theirs)]
    return np.sqrt(total / len(y))


def report(results):
    print("| contest | tables | median ratio | over 10% better | over 10% worse |\n|---|--:|--:|--:|--:|")
    worse = []
    for contest, rows in sorted(results.items()):
        rows = [row for row in rows if np.isfinite(row[3])]
        ratios = np.array([ours / theirs for _, _, ours, theirs in rows])
        worse += [(contest, *row) for row, ratio in zip(rows, ratios, strict=True) if not ratio <= 1.1]
        print(f"| {contest} | {len(rows)} | {np.median(ratios):.3f} | {sum(ratios < 1 / 1.1)} | {sum(ratios > 1.1)} |")
    print("\n| contest | table | rows × columns | our error | the peer's |\n|---|---|---|--:|--:|")
    for contest, name, (n, p), ours, theirs in worse:
        print(f"| {contest} | {name} | {n} × {p} | {ours:.3g} | {theirs:.3g} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="an Rscript that has glmnet")
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="chooses the tables")
    parser.add_argument("--only", default="", help="run only the contests whose names contain this")
    parser.add_argument("--cache", help="a folder in which to keep the peers' predictions between runs")
    args = parser.parse_args()
    glmnet, memory, results = Peer("glmnet", args.rscript), Memory(args.cache, verbose=0), defaultdict(list)
    cached = memory.cache(by_glmnet, ignore=["glmnet"])
    peers = {"glmnet": lambda *arguments: cached(*arguments, glmnet), "grid": memory.cache(by_grid)}
    try:
        for name, frame in tqdm(tables(args.tables, args.seed), total=args.tables, disable=None):
            for task, column in tasks(frame).items():
                X, y = predictors(frame, column), frame[column].to_numpy()
                y = np.unique(y, return_inverse=True)[1] if task == "classes" else y.astype(float)
                for contest, *entrants in contests(task, y, peers):
                    if args.only in contest:
                        results[contest].append((name, X.shape, *held_out_errors(X, y, *entrants)))
    finally:
        glmnet.stop()
    report(results)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
