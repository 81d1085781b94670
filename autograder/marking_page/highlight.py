"""Code as numbered, coloured lines of HTML."""

from collections.abc import Container
from functools import cache

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

from autograder.gradebook.similarity.source import description_lines

GAP = '<span data-line="⋮">\n</span>'
MAX_LINES = 3000
MAX_CHARACTERS = 300_000
# Colouring is slow, and slower than linear on some text that is not code.
MAX_COLOURED = 20_000
STYLES = {Comment: "c", String: "s", Number: "n", Keyword: "k", Name.Function: "f"}


def language_of(file_name: str) -> str:
    suffix = file_name.lower().rpartition(".")[2]
    return {"py": "python", "ipynb": "python", "m": "octave"}.get(suffix, "text")


def code_lines(
    text: str, file_name: str, first: int = 1, marked: Container[int] = (), *, brief: bool = False
) -> Markup:
    """`first` is the number of the first line, and `marked` holds those to stand out.

    If `brief`, the long description that a function came with is left out.
    """
    text = text.rstrip()
    shown = "\n".join(text.split("\n")[:MAX_LINES])[:MAX_CHARACTERS]
    skipped = description_lines(file_name, shown) if brief else set()
    html = []
    for place, line in enumerate(_coloured(shown, language_of(file_name))):
        tag = "mark" if first + place in marked else "span"
        if place not in skipped:
            html.append(f'<{tag} data-line="{first + place}">{line}\n</{tag}>')
        elif place - 1 not in skipped:
            html.append(GAP)
    if len(shown) < len(text):
        html.append(GAP)
    return Markup(f'<pre class="code">{"".join(html)}</pre>')


def _coloured(text: str, language: str) -> list[str]:
    """Each line as HTML."""
    lines = [""]
    for kind, token in _lexer(language if len(text) <= MAX_COLOURED else "text").get_tokens(text):
        style = _style(kind)
        for place, part in enumerate(token.split("\n")):
            if place:
                lines.append("")
            if part:
                safe = str(escape(part))
                lines[-1] += f'<i class="{style}">{safe}</i>' if style else safe
    return lines


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


@cache
def _style(kind: _TokenType) -> str:
    return next((STYLES[family] for family in kind.split() if family in STYLES), "")
