"""Small problems built to be degenerate, and the properties that they must have.

Each takes a `random.Random`: Hypothesis supplies one that it can shrink, and `benchmarks/stress_cd.py` a seeded one.
"""

import warnings

import numpy as np
from cd_oracle import moments, path_violations, row_slopes, violations
from scipy import sparse

import svrpath_nb as sv

FAMILIES = ["gaussian", "binomial", "poisson", "multinomial", "huber", "squared_epsilon"]


def columns(random, rng, n, p):
    kind = random.choice(["lattice", "binary", "normal", "correlated", "low rank", "repeated rows", "rare"])
    X = {
        "lattice": rng.integers(-2, 3, (n, p)),
        "binary": rng.integers(0, 2, (n, p)),
        "normal": rng.normal(size=(n, p)),
        "correlated": rng.normal(size=(n, 1)) + 0.03 * rng.normal(size=(n, p)),
        "low rank": rng.integers(-2, 3, (n, 2)) @ rng.integers(-2, 3, (2, p)),
        "repeated rows": rng.normal(size=(3, p))[rng.integers(0, 3, n)],
        "rare": rng.normal(size=(n, p)) * (rng.random((n, p)) < 0.2),
    }[kind].astype(float)
    for _ in range(random.randint(0, 2)):
        X[:, rng.integers(p)] = random.choice([0.0, 0.1, X[:, 0], -2 * X[:, -1]])
    return X


def response(random, rng, X, family):
    "A response whose first rows hold every class, and a positive count."
    n, signal = len(X), X[:, 0] - X[:, -1] + random.choice([0, 0.3, 3]) * rng.normal(size=len(X))
    if family == "binomial":
        return np.r_[0, 1, signal[2:] > 0]
    if family == "multinomial":
        return np.r_[0, 1, 2, np.digitize(signal[3:], [-1, 0, 1])]
    if family == "poisson":
        return rng.poisson(random.choice([0.3, 5, 1e4]) * np.exp(np.clip(signal, -2, 2))) + (np.arange(n) == 0)
    return random.choice([signal, signal.round(), np.ones(n)])


def draw(random, large=False, heavy=False):
    "X, y and the options of `glm_path`."
    rng = np.random.default_rng(random.randint(0, 2**32))
    n, p, family = random.randint(3, 30), random.randint(1, 25), random.choice(FAMILIES)
    X = columns(random, rng, n, p)
    if large:  # wide and sparse enough for the solver that keeps no Hessian
        n, p = random.randint(130, 200), 1001
        X = columns(random, rng, n, p) * (rng.random((n, p)) < 0.012)
    if heavy:
        X = X * rng.lognormal(0, 1.5, X.shape)
    y, weights = response(random, rng, X, family), np.r_[1, 2, 1, rng.integers(0, 4, n - 3)]
    if family == "multinomial":
        weights[y == 3] += 1
    lower = random.choice([-np.inf, 0.0, rng.choice([-np.inf, -0.3, 0, 0.1], p)])
    options = {
        "family": family, "delta": random.choice([1.0, 0.1]), "epsilon": random.choice([0.5, 0.0]),
        "penalty": random.choice(["l1", "l1", "mcp", "scad"]), "l1_ratio": random.choice([1.0, 1.0, 0.5, 0.0]),
        "sample_weight": random.choice([None, weights, weights * 10 ** rng.uniform(-2, 2, n)]),
        "offset": random.choice([None, rng.normal(size=(n, int(y.max()) + 1) if family == "multinomial" else n)]),
        "penalty_weights": random.choice([None, rng.choice([0, 0.5, 1, 1, 3, np.inf], p)]),
        "lower": lower, "upper": random.choice([np.inf, np.maximum(lower, rng.choice([0, 0.5, np.inf], p))]),
    }
    if options["penalty_weights"] is not None:
        options["penalty_weights"][np.isinf(options["penalty_weights"]) & (lower > 0)] = 1
    return X, y, options


def path_is_optimal(random, heavy=False):
    "Every point of a path meets its optimality conditions to 1e-4 of λ, or to rounding error."
    X, y, options = draw(random, large := random.randint(0, 30) == 30, heavy)
    options |= {"standardize": random.choice([True, False]), "fit_intercept": random.choice([True, True, False])}
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*no finite optimum")  # unpenalised columns may separate the classes
        stored = sparse.csc_array(X) if large or random.choice([False, True]) else X
        path = sv.glm_path(stored, y, n_lambdas=random.choice([2, 8, 30]), progress=False, **options)
    worst = path_violations(X, y, path.lambdas, path.intercepts, path.coefs, **options)
    weights = np.ones(len(y)) if options["sample_weight"] is None else options["sample_weight"]
    deviations = moments(X, weights / weights.sum())[1]
    rounding = 1e-10 * (1 + abs(y).max()) * (1 + abs(X).max() / deviations[deviations > 0].min(initial=1))
    assert (worst <= 1e-4 + rounding / path.lambdas).all(), worst.max()


def make_loss(X, y, family, delta=1.0, epsilon=0.1, **rows):
    cls = {"gaussian": sv.SquaredLoss, "binomial": sv.LogisticLoss, "poisson": sv.PoissonLoss, "huber": sv.HuberLoss,
           "multinomial": sv.MultinomialLoss, "squared_epsilon": sv.SquaredEpsilonLoss}[family]
    return cls(X, y, **rows, **{"huber": {"delta": delta}, "squared_epsilon": {"epsilon": epsilon}}.get(family, {}))


def solve_is_optimal(random):
    "From any start, `solve` reaches a point that meets the optimality conditions, or says that there is none."
    X, y, o = draw(random)
    loss = make_loss(random.choice([np.asarray, sparse.csr_array])(X), y, o["family"], o["delta"], o["epsilon"],
                     sample_weight=o["sample_weight"], offset=o["offset"])
    lam, shape = random.choice([1.0, 0.1, 1e-3]), {name: o[name] for name in ("l1_ratio", "lower", "upper")}
    penalty = {"l1": sv.ElasticNet, "mcp": sv.MCP, "scad": sv.SCAD}[o["penalty"]](
        lam, weights=o["penalty_weights"], **shape)
    x0, method = random.choice([0, 1, 30]) * np.cos(np.arange(loss.num_coordinates())), random.choice(["auto", "cd"])
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = sv.solve(loss, penalty, x0, method, warm_start=random.choice([True, False]), progress=False,
                          max_passes=2000 if method == "cd" else 100_000, order=random.choice(["cyclic", "random"]))
    messages = [str(warning.message) for warning in caught]
    assert result.converged != bool(messages), messages
    if method == "cd" and result.passes >= 2000 and not result.converged:
        return  # sweeps may crawl, as long as they say so
    assert all("no finite optimum" in message for message in messages), messages
    x = result.x.reshape(-1, X.shape[1]) if o["family"] == "multinomial" else result.x
    w = np.ones(len(y)) if o["sample_weight"] is None else o["sample_weight"]
    eta = ((X @ x.T + (0 if o["offset"] is None else o["offset"])).T * (w > 0)).T
    gradient = row_slopes(o["family"], eta, y, o["delta"], o["epsilon"]).T * w @ X / w.sum()
    weights = 1.0 if o["penalty_weights"] is None else o["penalty_weights"]
    worst = violations(x, gradient, lam, o["penalty"], weights=weights, **shape).max()
    assert worst <= 1e-7 * (1 + abs(X).max()) * (3 + abs(y).max()), worst


def heavy_tailed_path_is_optimal(random):
    path_is_optimal(random, heavy=True)


PROPERTIES = [path_is_optimal, solve_is_optimal, heavy_tailed_path_is_optimal]
