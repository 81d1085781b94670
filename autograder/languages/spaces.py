"""Characters that stand where a space was meant, and that no programming language accepts."""

import re

# Word processors and web pages leave these. Old editors end a file with ^Z.
ODD_SPACES = re.compile("[\u00a0\u2000-\u200b\u202f\u3000\ufeff\f\v\x1a]")


def with_plain_spaces(text: str) -> str:
    return ODD_SPACES.sub(" ", text)
