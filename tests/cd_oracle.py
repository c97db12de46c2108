"""The optimality conditions of the sparse models, in plain numpy. Nothing here uses the package."""

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax


def row_slopes(family, eta, y, delta=1.0, epsilon=0.1):
    "The derivative of each row's loss in its linear predictor."
    if family == "multinomial":
        return softmax(eta, axis=1) - np.eye(eta.shape[1])[np.asarray(y, int)]
    if family == "binomial":
        return expit(eta) - y
    if family == "poisson":
        return np.exp(eta) - y
    if family == "huber":
        return np.clip(eta - y, -delta, delta)
    if family == "squared_epsilon":
        return np.sign(eta - y) * np.maximum(abs(eta - y) - epsilon, 0)
    return eta - y


def violations(x, gradient, lam, penalty="l1", l1_ratio=1.0, gamma=None, weights=1.0, lower=-np.inf, upper=np.inf,
               y_scale=1.0):
    "For each coordinate, the steepest rate at which a move to the left or right lowers the objective."
    excluded = np.isinf(weights)
    weights = np.where(excluded, 1.0, weights)
    level, size = lam * l1_ratio * weights, abs(x)
    if penalty == "mcp":
        slope = np.maximum(level - size / (gamma or 3.0), 0)
    elif penalty == "scad":
        slope = np.clip(((gamma or 3.7) * level - size) / ((gamma or 3.7) - 1), 0, level)
    else:
        slope = level + 0 * size
    smooth = gradient + lam * (1 - l1_ratio) * weights * x / y_scale
    right = np.where(x >= upper, 0, -smooth - np.where(x >= 0, slope, -slope))
    left = np.where(x <= lower, 0, smooth + np.where(x > 0, slope, -slope))
    outside = (x < lower) | (x > upper) | (excluded & (x != 0))
    return np.where(outside, np.inf, np.where(excluded, 0, np.maximum(np.maximum(left, right), 0)))


def moments(X, weights):
    "The weighted mean and standard deviation of each column."
    mean = X.T @ weights
    if sparse.issparse(X) and X.shape[0] * X.shape[1] > 1e7:
        return mean, np.sqrt(X.power(2).T @ weights - mean**2)
    X = (X.toarray() if sparse.issparse(X) else X)[weights > 0]
    return mean, np.sqrt(weights[weights > 0] @ (X - mean) ** 2) * (np.ptp(X, axis=0) > 0)


def path_violations(X, y, lambdas, intercepts, coefs, family="gaussian", *, standardize=True, sample_weight=None,
                    offset=None, penalty_weights=None, lower=None, upper=None, delta=1.0, epsilon=0.1,
                    fit_intercept=True, **penalty):
    "The worst violation at each λ of glmnet's objective, divided by that λ."
    n, p = X.shape
    w = np.ones(n) / n if sample_weight is None else sample_weight / np.sum(sample_weight)
    mean, deviation = moments(X, w)
    unit = np.where(deviation > 0, deviation, 1) if standardize else np.ones(p)
    factors = np.ones(p) if penalty_weights is None else np.asarray(penalty_weights, float)
    factors = factors / (np.where(np.isinf(factors), 1, factors).mean() or 1)
    lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
    if standardize and family in ("gaussian", "huber", "squared_epsilon"):
        target = np.asarray(y - (0 if offset is None else offset), float)[w > 0]
        target = target - target[0] - (target - target[0]) @ w[w > 0] if fit_intercept else target
        penalty["y_scale"] = np.sqrt(target**2 @ w[w > 0]) or 1.0
    worst = []
    for lam, intercept, coef in zip(lambdas, intercepts, coefs, strict=True):
        eta = X @ coef.T + intercept + (0 if offset is None else offset)
        slopes = row_slopes(family, (eta.T * (w > 0)).T, y, delta, epsilon).T * w
        total = slopes.sum(axis=-1, keepdims=True) * fit_intercept
        gradient = (slopes @ X - total * mean) / unit
        each = violations(coef * unit, gradient, lam, weights=factors, lower=lower * unit, upper=upper * unit,
                          **penalty)
        worst.append(np.max(np.r_[each.ravel(), abs(total).ravel()]) / lam)
    return np.array(worst)
