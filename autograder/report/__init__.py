"""Run an assignment's experiments on a student's functions and typeset them."""
