from sigmoid import sigmoid


def classify(X, theta):
    """Return "yes" for each row whose probability is over a half, and "no" for the others."""
    ### BEGIN SOLUTION
    return ["yes" if chance > 0.5 else "no" for chance in sigmoid(X @ theta)]
    ### END SOLUTION
