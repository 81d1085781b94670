"""Mark one hand-in against the key, and show the result."""
