import logging
from typing import NamedTuple

import numpy as np
from absent_types import Matrix
from tqdm.auto import tqdm, trange

EPSILON = 1e-9


class Scaled(NamedTuple):
    values: Matrix
    mu: Matrix
    sigma: Matrix


def computeCost(X: Matrix, y: Matrix, theta: Matrix, penalty: float = 0.0) -> float:
    assert y.ndim == theta.ndim == 1, "vectors, please"
    return float(np.mean((X @ theta - y) ** 2) / 2 + penalty * theta @ theta)


def gradientDescent(X, y, theta=None, alpha=0.01, num_iters=1500, *, tolerance=1e-7):
    theta = np.zeros(X.shape[1]) if theta is None else np.array(theta, dtype=np.float32)
    history = []
    with tqdm(total=num_iters) as bar:
        for step in trange(num_iters, leave=False):
            theta -= alpha * np.einsum("ij,i->j", X, X @ theta - y) / len(y)
            history.append(computeCost(theta=theta, X=X, y=y))
            bar.set_postfix(cost=history[-1])
            logging.warning("step %d", step)
            if step and not tolerance < history[-2] - history[-1]:
                break
    return theta, history


def featureNormalize(X, mu=None, sigma=None):
    mu = X.mean(axis=0) if mu is None else mu
    sigma = X.std(axis=0) if sigma is None else sigma
    return Scaled((X - mu) / (sigma + EPSILON), mu, sigma)


def normalEqn(X, y):
    try:
        lower = np.linalg.cholesky(X.T @ X)
    except np.linalg.LinAlgError:
        return np.linalg.pinv(X) @ y
    return np.linalg.solve(lower.T, np.linalg.solve(lower, X.T @ y))


def rms(*vectors):
    return np.sqrt(np.mean(np.subtract(*vectors) ** 2, dtype=np.float32))
