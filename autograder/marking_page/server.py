"""Serving the page on this machine's own address, until Ctrl-C."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Callable

from waitress.server import create_server

from autograder.course.errors import UserError
from autograder.marking_page.app import HOST, Access, create_app
from autograder.marking_page.desk import Desk
from autograder.marking_page.documents import Converter
from autograder.wording import _

# Requests that wait for a slow report must leave a thread for a save.
THREADS = 32


def serve(desk: Desk, port: int, announce: Callable[[str], None], *, browser: bool) -> None:
    """Port 0 is any free one. `announce` is given the address once it can be opened."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UserError(
            _("Port {port} is in use or not allowed. Choose another --port, or none.", port=port)
        ) from error
    access, converter = Access(listener.getsockname()[1]), Converter()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(desk, access, converter)
    server = create_server(app, sockets=[listener], threads=THREADS, channel_request_lookahead=1)
    try:
        announce(access.address)
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(
                target=webbrowser.open, args=[access.ticket_address], daemon=True
            ).start()
        server.run()
    finally:
        server.close()
        converter.close()
        desk.presence.leave()
