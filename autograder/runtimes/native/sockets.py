"""The socket between the grader and a Python that it starts, on any system."""

import socket
import sys
from typing import Any

READ_BYTES = 1 << 16


def handle_for(channel: socket.socket, pid: int) -> bytes | int:
    """What the process `pid` needs in order to open its end, with `socket_from`."""
    if sys.platform == "win32":
        return channel.share(pid)
    return channel.fileno()


def socket_from(handle: Any) -> socket.socket:
    if sys.platform == "win32":
        return socket.fromshare(handle)
    return socket.socket(fileno=handle)


def read_some(channel: socket.socket) -> bytes | None:
    """None if nothing came within the socket's time-out. Empty once the other end has gone."""
    try:
        return channel.recv(READ_BYTES)
    except TimeoutError:
        return None
    except OSError:
        return b""
