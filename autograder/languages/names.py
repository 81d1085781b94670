"""Comparing the names of functions and files, in any programming language."""


def fold(name: str) -> str:
    """One spelling for camelCase, snake_case and any letter case."""
    return name.replace("_", "").lower()
