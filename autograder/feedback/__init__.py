"""One result, put into words for each of its readers."""
