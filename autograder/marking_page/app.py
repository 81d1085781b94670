"""The web application, and the guards that keep every other page and user out of it."""

import hmac
import mimetypes
import secrets
from dataclasses import dataclass, field
from typing import Any

import jinja2
from flask import Flask, Response, abort, g, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from autograder.course.errors import UserError
from autograder.gradebook.markers.log import MAX_FILE_MB
from autograder.gradebook.markers.records import Item
from autograder.gradebook.markers.rubric import RubricEntry
from autograder.gradebook.markers.standing import shown
from autograder.gradebook.templating import FILTERS, GLOBALS
from autograder.marking.scorecard import tidy
from autograder.marking_page import answers, materials, overview, similar, students
from autograder.marking_page.desk import Desk
from autograder.marking_page.documents import Converter
from autograder.marking_page.highlight import code_lines
from autograder.marking_page.view import PREFERENCES, View
from autograder.wording import _

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass
class Access:
    """Who may use the page: a browser that knows the secret, at this machine's own address."""

    port: int
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    # Other users can read a browser's command line, so it is started with a ticket for one use.
    ticket: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/{self.secret}/"

    @property
    def ticket_address(self) -> str:
        return f"http://{HOST}:{self.port}/{self.ticket}/"

    def check(self) -> ResponseReturnValue | None:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        hosts = {f"{name}:{self.port}".removesuffix(":80") for name in (HOST, "localhost")}
        reads = request.method in ("GET", "HEAD")
        if host not in hosts or not (origin == f"http://{host}" or (reads and origin is None)):
            abort(403)
        given = request.path.split("/")[1].encode(errors="replace")
        if hmac.compare_digest(given, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe(24)
            return redirect(self.address)
        if not hmac.compare_digest(given, self.secret.encode()):
            abort(403)
        return None


def create_app(desk: Desk, access: Access, converter: Converter) -> Flask:
    # Windows takes a file's type from its registry, where some programs record scripts as text.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, static_url_path=f"/{access.secret}/static")
    app.config["MAX_CONTENT_LENGTH"] = MAX_FILE_MB << 20
    app.extensions["converter"] = converter
    _set_up_templates(app)
    for module in (overview, answers, students, similar, materials):
        app.register_blueprint(module.screens, url_prefix=f"/{access.secret}")
    app.before_request(access.check)
    app.url_defaults(_keep_preferences)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(UserError, _problem)
    app.register_error_handler(OSError, _problem)

    @app.before_request
    def look_at_class() -> None:
        if request.endpoint != "static":
            desk.lock.acquire()
            g.holds_lock = True
            desk.refresh()
            choice = request.args.get
            g.view = View(
                desk, choice("section", ""), choice("names") == "hidden", bool(choice("by"))
            )
            # A report may be slow to convert, and must not hold up a save. That pane only reads.
            if request.blueprint == materials.screens.name:
                release(None)

    @app.teardown_request
    def release(error: BaseException | None) -> None:
        if g.pop("holds_lock", False):
            desk.lock.release()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        if response.mimetype != "text/html":
            response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
        return response

    return app


def _keep_preferences(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint != "static":
        for name in PREFERENCES:
            values.setdefault(name, request.args.get(name) or None)


def _refusal(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if status == 403:
        text = _("Open the address that `autograder mark` printed. It is new each time it starts.")
        return Response(text, status, mimetype="text/plain")
    if status == 404:
        return _reply(_("That is no longer in these results."), status)
    if status == 413:
        return _reply(_("That is too large to be saved."), status)
    return _reply(_("The request failed (status {status}).", status=status), status)


def _problem(error: UserError | OSError) -> ResponseReturnValue:
    if isinstance(error, OSError):
        return _reply(_("The results folder cannot be used: {cause}", cause=error), 500)
    return _reply(str(error), 400)


def _reply(problem: str, status: int) -> ResponseReturnValue:
    """The page's script shows a problem where it is. An address that was typed gets a screen."""
    if request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html":
        return render_template("problem.html", problem=problem), status
    return jsonify(problem=problem), status


def _item_points(item: Item | RubricEntry) -> str:
    """A deduction keeps its sign even at zero."""
    return f"{'−' if item.deduction else '+'}{tidy(abs(item.points))}"


def _set_up_templates(app: Flask) -> None:
    app.jinja_options = {
        "trim_blocks": True,
        "lstrip_blocks": True,
        "undefined": jinja2.StrictUndefined,
    }
    app.jinja_env.globals.update(GLOBALS, code_lines=code_lines)
    app.jinja_env.filters.update(FILTERS, item_points=_item_points, decision=shown)

    @app.context_processor
    def shared_names() -> dict[str, object]:
        if "view" not in g:
            return {}
        return {"view": g.view, "desk": g.view.desk, "book": g.view.desk.book}
