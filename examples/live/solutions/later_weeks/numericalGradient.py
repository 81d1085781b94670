import numpy as np


def numericalGradient(f, x, step=1e-5):
    """Return the gradient of f at x, by central differences."""
    ### BEGIN SOLUTION
    nudges = step * np.eye(len(x))
    return np.array([(f(x + nudge) - f(x - nudge)) / (2 * step) for nudge in nudges])
    ### END SOLUTION
