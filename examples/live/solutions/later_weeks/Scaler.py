class Scaler:
    """Scales each column to a mean of 0 and a standard deviation of 1."""

    def fit(self, X):
        """Keep the columns' `mean` and `deviation`, and return this scaler."""
        ### BEGIN SOLUTION
        self.mean, self.deviation = X.mean(axis=0), X.std(axis=0)
        return self
        ### END SOLUTION

    def transform(self, X):
        """Return X, scaled with what `fit` kept."""
        ### BEGIN SOLUTION
        return (X - self.mean) / self.deviation
        ### END SOLUTION
