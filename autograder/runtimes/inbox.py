"""Turning the bytes that a child sends into messages, trusting none of them."""

from typing import Generic, TypeVar

import msgspec

from autograder.course.settings import Limits
from autograder.runtimes.runtime import Garbled
from autograder.runtimes.wire import HEADER_BYTES

M = TypeVar("M")

# Room in a reply for its prints and messages.
REPLY_MARGIN = 1 << 20


class Inbox(Generic[M]):
    def __init__(self, decoder: "msgspec.msgpack.Decoder[M]", limits: Limits) -> None:
        self.decoder = decoder
        self.max_size = limits.returned_mb * 2**20 + REPLY_MARGIN
        self.received = bytearray()

    def add(self, data: bytes) -> None:
        self.received += data

    def take(self) -> M | None:
        """The next message, if all of it is here."""
        size = int.from_bytes(self.received[:HEADER_BYTES])
        if size > self.max_size:
            raise Garbled
        end = HEADER_BYTES + size
        if len(self.received) < end:
            return None
        body = self.received[HEADER_BYTES:end]
        del self.received[:end]
        try:
            return self.decoder.decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Garbled from error
