"""Failures that are never the student's."""

from autograder.course.errors import UserError


class GraderFault(UserError):
    """The grader itself failed, so the hand-in has no grade yet."""


class SandboxUnavailable(UserError):
    """The guards do not hold on this machine."""


class CannotMarkHere(UserError):
    """This machine lacks what one hand-in needs. That student is held, and the rest are graded."""
