"""The page of `autograder mark`.

The server draws every screen, and a small script turns keys into clicks and patches each new
screen into the old. What markers enter is stored by `gradebook.markers`.
"""
