"""Children that are ordinary processes of this machine's Python: forked, or spawned."""
