"""Talking to a process over its standard streams, without ever blocking on it."""

import contextlib
import queue
import subprocess
import threading

CHUNK_BYTES = 1 << 16
# A process that writes faster than the grader reads is made to wait.
MAX_UNREAD_CHUNKS = 16


class Pipes:
    """Windows cannot wait on a pipe with a time limit, so each direction has a thread."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.incoming: queue.Queue[bytes] = queue.Queue(MAX_UNREAD_CHUNKS)
        self.outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.closed = False
        threading.Thread(target=self._read_all, daemon=True).start()
        threading.Thread(target=self._write_all, daemon=True).start()

    def write(self, data: bytes) -> None:
        self.outgoing.put(data)

    def read(self, seconds: float) -> bytes | None:
        """Some bytes, none once the process has closed its output, or None after `seconds`."""
        try:
            return self.incoming.get(timeout=seconds)
        except queue.Empty:
            return None

    def close(self) -> None:
        """Call this once the process has been killed."""
        self.closed = True
        self.outgoing.put(None)
        # The reader may be waiting for room.
        while self.read(0) is not None:
            continue

    def _read_all(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output, contextlib.suppress(OSError):
            while not self.closed and (data := output.read1(CHUNK_BYTES)):  # type: ignore[attr-defined]
                self.incoming.put(data)
        self.incoming.put(b"")

    def _write_all(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError), self.process.stdin as pipe:
            while (data := self.outgoing.get()) is not None:
                pipe.write(data)
                pipe.flush()
