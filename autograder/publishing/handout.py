"""The handout as one page of HTML that needs no network: formulas are MathML."""

import base64
import html
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.course.errors import UserError
from autograder.publishing.contents import Files, template
from autograder.publishing.texts import EXERCISE_MARK
from autograder.wording import _, language

PICTURE = re.compile(r'(<img [^>]*?src=")([^"]+)')


def formula(latex: str, options: dict[str, Any]) -> str:
    try:
        converter = LatexToMathML(fancy_error=False)
        return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
    except LatexError as error:
        raise UserError(
            _(
                "The handout's formula ${formula}$ cannot be typeset ({error}). "
                "Correct it, or write \\$ for a dollar sign.",
                formula=" ".join(latex.split()),
                error=error,
            )
        ) from error


def handout_html(title: str, markdown: str, pictures: Files, stubs: Mapping[str, str]) -> bytes:
    """The page carries its `pictures`, and shows each of `stubs` where its exercise is placed."""

    def stub_block(mark: re.Match[str]) -> str:
        return f"~~~stub\n{stubs[mark[1]].strip()}\n~~~" if mark[1] in stubs else ""

    def embedded(picture: re.Match[str]) -> str:
        name = unquote(html.unescape(picture[2])).removeprefix("./")
        if name not in pictures:
            return picture[0]
        content = base64.b64encode(pictures[name]).decode()
        return f"{picture[1]}data:{mimetypes.guess_type(name)[0]};base64,{content}"

    # As on GitHub, a price such as "$5 or $10" is no formula.
    parser = (
        MarkdownIt("commonmark")
        .enable("table")
        .use(anchors_plugin, max_level=4)
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=formula)
    )
    body = PICTURE.sub(embedded, parser.render(EXERCISE_MARK.sub(stub_block, markdown)))
    return template("handout.html", title=html.escape(title), body=body, language=language())
