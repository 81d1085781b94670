"""Live checks: a check's body runs outside the sandbox, on what a child really returns.

harness.py loads the student's code and sets a task (tasks.py). bodies.py carries the task out:
running.py runs the body, link.py carries its calls, and verdicts.py sums it up.

A body computes with a student's values, and one library call on those can take any amount of time
and memory. So it runs only in a process that can be ended: a check process (process.py, and
serving.py inside it), or a worker of `grade` that can be replaced (in_place.py).
"""
