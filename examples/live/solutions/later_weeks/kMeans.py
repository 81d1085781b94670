import numpy as np


def kMeans(points, k):
    """Return a label for each row of points. Start from k centres that lie far apart."""
    ### BEGIN SOLUTION
    centres = [points[np.random.randint(len(points))]]
    while len(centres) < k:
        nearest = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1)
        centres.append(points[nearest.argmax()])
    for _ in range(20):
        labels = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        centres = [points[labels == label].mean(axis=0) for label in range(k)]
    return labels
    ### END SOLUTION
