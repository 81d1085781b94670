# A made-up example hand-in: two functions done, two not started and one file left out.
import numpy as np


def normalEqn(X, y):
    raise NotImplementedError
