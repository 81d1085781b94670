"""Results that last: the batch, markers' entries, totals and pages."""
