"""Live checks: a check's body runs here, in the parent, on what a child really returns.

Start at running.py, which runs one check, and link.py, which carries its calls to the child.
"""
