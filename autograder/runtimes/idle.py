"""A worker that does no work, for a child that only tests its guards."""

from collections.abc import Iterable

from autograder.protocol.messages import Reply, Request
from autograder.runtimes.wire import Start


class Worker:
    def __init__(self, start: Start) -> None:
        """It keeps nothing."""

    def answer(self, request: Request) -> Iterable[Reply]:
        return ()
