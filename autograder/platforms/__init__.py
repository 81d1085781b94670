"""Entry points that other systems run from a release, as `python -m autograder.platforms.NAME`."""
