# A made-up example hand-in: the cost lacks its half. Descent, which calls it, is right.
import numpy as np


def featureNormalize(X):
    mu = np.mean(X, axis=0)
    sigma = np.std(X, axis=0)
    return (X - mu) / sigma, mu, sigma
