"""Hand-ins in Python: scripts, modules and notebooks."""
