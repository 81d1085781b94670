# A made-up example hand-in: four functions, four common mistakes.
import numpy as np


def featureNormalize(X):
    mu = np.mean(X)
    sigma = np.std(X)
    return (X - mu) / sigma, mu, sigma
