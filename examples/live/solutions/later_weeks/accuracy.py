def accuracy(predicted, actual):
    """Return the share of the labels that are right. Raise ValueError if the lengths differ."""
    ### BEGIN SOLUTION
    if len(predicted) != len(actual):
        raise ValueError("the lengths differ")
    return sum(p == a for p, a in zip(predicted, actual, strict=True)) / len(actual)
    ### END SOLUTION
