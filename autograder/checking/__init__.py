"""Runs the marking core on one hand-in, with its language and a runtime."""
