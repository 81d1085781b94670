"""IPython's magics, as they stand in notebooks and in the scripts that are exported from them.

One that wraps code gives way to that code, `%run` becomes an import, and the rest do nothing.
"""

import ast
import re

WRAPPERS = "time|timeit|prun|capture|memit|debug"
MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?:"
    r"(?P<target>[\w, ]+=[ \t]*)?(?P<command>[%!].*)"
    r"|\?.*|[\w.]+\?+[ \t]*$"
    r"|(?P<automagic>(?:pip3?|conda|cd|ls|run|matplotlib|pylab) +[\w./~'\"-].*)"
    r")"
)
WRAPPED_CODE = re.compile(rf"%(?:{WRAPPERS})[ \t]+(?:-[nrpls][ \t]*\w+[ \t]+|-\w[ \t]+)*(.+)")
RUN_FILE = re.compile(r"""%run\s+(?:-\w\s+)*(?:(["'])(?P<quoted>.+?)\1|(?P<bare>\S+))""")
WRITTEN_FILE = re.compile(r"%%(?:writefile|file)[ \t]+(?:-a[ \t]+)?(\S+\.py)")
OTHER_LANGUAGE = re.compile(
    r"\s*%%(?:bash|sh|script|cmd|html|javascript|js|latex|markdown|sql|svg|R|octave)\b"
)
# Colab's and Jupytext's exports turn magics into comments. Colab does so to a magic's whole cell.
COMMENTS_OUT_MAGICS = re.compile(r"^# Commented out IPython magic|^#   jupytext:", re.MULTILINE)
COMMENTED_CELL = re.compile(r"^(# Commented out IPython magic.*\n)(# %%.*\n(?:#.*\n?)*)", re.M)
COMMENTED_LINE = re.compile(r"^([ \t]*)# (?=%[a-z])", re.MULTILINE)


def as_python(line: str) -> str | None:
    """What to run in place of a magic, a shell line or a call for help. None for other lines."""
    magic = MAGIC.match(line)
    if magic is None:
        return None
    indent, target = magic["indent"], magic["target"] or ""
    command = magic["command"] or f"%{magic['automagic']}"
    if wrapped := WRAPPED_CODE.match(command):
        return f"{indent}{target}{wrapped[1]}"
    if not indent and (run := RUN_FILE.match(command)):
        return f"from {module_for(run['quoted'] or run['bare'])} import *"
    return "from pylab import *" if not indent and command.startswith("%pylab") else f"{indent}pass"


def module_for(path: str) -> str:
    """A name by which a file of any name can be imported here."""
    file = re.split(r"[\\/]", path)[-1]
    name = re.sub(r"\W", "_", re.sub(r"\.(?:py|ipynb)$", "", file))
    return name if name.isidentifier() else f"_{name}"


def files_written(text: str) -> list[str]:
    return WRITTEN_FILE.findall(text) if "%%" in text else []


def uncommented(script: str) -> str:
    """An exported script with the magics that its exporter made comments of."""
    if not COMMENTS_OUT_MAGICS.search(script):
        return script

    def restore(cell: re.Match[str]) -> str:
        if OTHER_LANGUAGE.match(cell[2], 1):
            return cell[0]
        return cell[1] + re.sub(r"(?m)^# ?", "", cell[2])

    return COMMENTED_LINE.sub(r"\1", COMMENTED_CELL.sub(restore, script))


def exported_cell(node: ast.AST) -> str | None:
    """The magic, as it was typed, that nbconvert turned into this call of `get_ipython()`."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            if method == "run_cell_magic" and len(texts) == 3:
                return f"%%{texts[0]}\n{texts[2]}"
            if method in ("run_line_magic", "magic"):
                return "%" + " ".join(texts)
    return None
