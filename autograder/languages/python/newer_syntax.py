"""Reading code that only a newer Python accepts, so that a mark does not hang on our version."""

import ast
import re
import sys

from autograder.languages.python.blocks import STRING

TYPE_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]"
# Annotations are never evaluated, so what serves only them can go.
REWRITINGS = (
    (rf"^([ \t]*(?:def|class)[ \t]+\w+){TYPE_PARAMETERS}", r"\1"),
    (rf"^([ \t]*)type[ \t]+(\w+)(?:{TYPE_PARAMETERS})?[ \t]*=", r"\1\2 = lambda:"),
    (r"^([ \t]*except\*?)[ \t]+([\w.]+(?:[ \t]*,[ \t]*(?:\w+\.)*[A-Z]\w+)+)[ \t]*:", r"\1 (\2):"),
    (r"^([ \t]*)lazy[ \t]+(?=import\b|from\b)", r"\1"),
)
# For what cannot be rewritten: the words with which older versions refuse it.
REFUSALS = {
    "iterable unpacking cannot be used in comprehension": "3.15",
    "dict unpacking cannot be used in dict comprehension": "3.15",
}
PLAIN_STRING = re.compile(STRING, re.DOTALL)
STRING_START = r"""(?P<prefix>\b[a-zA-Z]{1,2})?(?P<quote>\"\"\"|'''|"|')"""
IN_CODE = re.compile(rf"#[^\n]*|{STRING_START}")
IN_FIELD = re.compile(rf"#[^\n]*|{STRING_START}|[=!<>]=|[(\[{{)\]}}!:=]")
FORMAT_PREFIXES = ("f", "fr", "rf")
TEMPLATE_PREFIXES = ("t", "tr", "rt")


class NeedsNewerPython(SyntaxError):
    def __init__(self, version: str, line: int) -> None:
        super().__init__("invalid syntax", ("", line, 1, ""))
        self.version = version


def parse_as_newer(text: str) -> ast.Module:
    """Parse as the newest Python would. Raises SyntaxError, which may be NeedsNewerPython."""
    lifter = _FieldLifter(text)
    rewritten = lifter.code()
    for pattern, replacement in REWRITINGS:
        rewritten = re.sub(pattern, replacement, rewritten, flags=re.MULTILINE)
    try:
        tree = ast.parse(rewritten)
    except SyntaxError as error:
        if version := REFUSALS.get(error.msg):
            raise NeedsNewerPython(version, error.lineno or 1) from error
        raise
    if lifter.template_at is not None and sys.version_info < (3, 14):
        raise NeedsNewerPython("3.14", text.count("\n", 0, lifter.template_at) + 1)
    restored: ast.Module = _FieldRestorer(lifter.fields).visit(tree)
    return restored


class _FieldLifter:
    """Puts a plain name in place of each expression in an f-string.

    Since Python 3.12 such an expression may hold any quote, a backslash or a line break.
    """

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.fields: dict[str, str] = {}
        # Where it last met a template string, which it passes off as an f-string.
        self.template_at: int | None = None

    def code(self) -> str:
        parts = []
        while token := IN_CODE.search(self.text, self.at):
            parts += [self._up_to(token.start()), self._token(token)]
        return "".join(parts) + self.text[self.at :]

    def _up_to(self, end: int) -> str:
        passed, self.at = self.text[self.at : end], end
        return passed

    def _token(self, token: re.Match[str]) -> str:
        prefix = (token["prefix"] or "").lower()
        if prefix in TEMPLATE_PREFIXES:
            self.template_at = self.at
            return self._f_string(token).replace(token["prefix"], prefix.replace("t", "f"), 1)
        if prefix in FORMAT_PREFIXES:
            return self._f_string(token)
        string = PLAIN_STRING.match(self.text, token.start("quote")) if token["quote"] else None
        return self._up_to((string or token).end())

    def _f_string(self, start: re.Match[str]) -> str:
        quote = start["quote"]
        landmarks = re.compile(rf"\\N\{{|\\[^{{]|\{{\{{|\{{|{quote}|\n")
        parts = [self._up_to(start.end())]
        while landmark := landmarks.search(self.text, self.at):
            parts.append(self._up_to(landmark.end()))
            if landmark[0] == "{":
                parts.append(self._field())
            elif landmark[0] == quote or (landmark[0] == "\n" and len(quote) == 1):
                break
        string = "".join(parts)
        # Backslashes stand for the line breaks that left with the fields, so no line moves.
        lost = self.text.count("\n", start.start(), self.at) - string.count("\n")
        return string + " \\\n" * lost + " " * bool(lost)

    def _field(self) -> str:
        start, parts, depth = self.at, [], 0
        while token := IN_FIELD.search(self.text, self.at):
            parts.append(self._up_to(token.start()))
            if depth == 0 and token[0] in ("}", "!", ":", "="):
                name = f"__field_{len(self.fields)}__"
                self.fields[name] = "".join(parts)
                return name
            depth += (token[0] in "([{") - (token[0] in ")]}")
            parts.append(self._token(token))
        line = self.text.count("\n", 0, start) + 1
        raise SyntaxError("f-string: expecting '}'", ("", line, 1, ""))


class _FieldRestorer(ast.NodeTransformer):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.fields:
            return node
        try:
            field = ast.parse(f"({self.fields[node.id]}\n)", mode="eval").body
        except SyntaxError as error:
            raise SyntaxError(f"f-string: {error.msg}", ("", node.lineno, 1, "")) from error
        for inner in ast.walk(field):
            ast.copy_location(inner, node)
        restored: ast.AST = self.visit(field)
        return restored
