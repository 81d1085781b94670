"""Code as numbered, coloured lines of HTML."""

from collections.abc import Container
from functools import cache

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

MAX_LINES = 3000
MAX_CHARACTERS = 300_000
# Colouring is slow, and slower than linear on some text that is not code.
MAX_COLOURED = 20_000
STYLES = {Comment: "c", String: "s", Number: "n", Keyword: "k", Name.Function: "f"}


def language_of(file_name: str) -> str:
    suffix = file_name.lower().rpartition(".")[2]
    return {"py": "python", "ipynb": "python", "m": "octave"}.get(suffix, "text")


def code_lines(text: str, language: str, first: int = 1, marked: Container[int] = ()) -> Markup:
    """`first` is the number of the first line, and `marked` those of the lines to stand out."""
    whole = text.rstrip().split("\n")
    shown = "\n".join(whole[:MAX_LINES])[:MAX_CHARACTERS]
    lines = [""]
    for kind, token in _lexer(language if len(shown) <= MAX_COLOURED else "text").get_tokens(shown):
        style = _style(kind)
        for place, part in enumerate(token.split("\n")):
            if place:
                lines.append("")
            if part:
                lines[-1] += (
                    f'<i class="{style}">{escape(part)}</i>' if style else str(escape(part))
                )
    html = [
        f'<{tag} data-line="{number}">{line}\n</{tag}>'
        for number, line in enumerate(lines, first)
        for tag in ["mark" if number in marked else "span"]
    ]
    if len(shown) < len(text.rstrip()):
        html.append('<span data-line="">…</span>')
    return Markup(f'<pre class="code">{"".join(html)}</pre>')


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


@cache
def _style(kind: _TokenType) -> str:
    return next((STYLES[family] for family in kind.split() if family in STYLES), "")
