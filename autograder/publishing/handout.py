"""The handout as one page of HTML that needs no network: formulas are MathML."""

import html
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.course.errors import UserError
from autograder.publishing.contents import template


def formula(latex: str, options: dict[str, Any]) -> str:
    try:
        converter = LatexToMathML(fancy_error=False)
        return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
    except LatexError as error:
        raise UserError(
            f"The handout's formula ${' '.join(latex.split())}$ cannot be typeset ({error}). "
            "Correct it, or write \\$ for a dollar sign."
        ) from error


def handout_html(title: str, markdown: str) -> bytes:
    # As on GitHub, a price such as "$5 or $10" is no formula.
    parser = (
        MarkdownIt("commonmark")
        .enable("table")
        .use(anchors_plugin, max_level=4)
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=formula)
    )
    return template("handout.html", title=html.escape(title), body=parser.render(markdown))
