"""Generate what goes out: stubs, notebook, key, student repository and platform bundles."""
