# A made-up example hand-in: the mathematics is right, and two functions return too little.
import numpy as np


def featureNormalize(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)
