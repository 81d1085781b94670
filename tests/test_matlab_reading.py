"""Finding functions in .m files. None of this needs Octave."""

import io
import random
import zipfile

import pytest
from matlab import RIGHT, files_of, function, reference

from autograder.languages.octave.definitions import File
from autograder.languages.octave.finding import find
from autograder.languages.octave.language import Matlab
from autograder.languages.octave.respelling import respelt
from autograder.languages.octave.tokens import statements_of
from autograder.protocol.messages import Source

COST = ("computeCost", "computeCostMulti")


def file(text, name="lab.m"):
    return File(Source(name, [text], language="matlab"))


def candidates(text, name="lab.m", names=COST):
    return find([file(text, name)], names).candidates


@pytest.mark.parametrize(
    ("code", "strings"),
    [
        ("a = b' * c'; d = 'e'", ["'e'"]),
        ("a = b ' * c '", []),
        ("a = [b' 'c' d(1)' e.' {f}' 2']", ["'c'"]),
        ("a = [f(b ', c)]", []),
        ("a = b(end)'; c = 'it''s % here'", ["'it''s % here'"]),
        ("a = \"it's \\\" # here\"; % 'no'", ['"it\'s \\" # here"']),
        ("switch a, case 'b', end", ["'b'"]),
        ("a = 1 + ... it's continued\n 2'", []),
    ],
)
def test_a_quote_transposes_or_starts_a_string(code, strings):
    tokens = [token for statement in statements_of(code) for token in statement]
    assert [token.text for token in tokens if token.kind == "string"] == strings


@pytest.mark.parametrize(
    "noise",
    [
        "x = y(end); z = y{end - 1};",
        "x = y(1, ...\n end);",
        "s.end = 1; s.function = 2;",
        "disp end",
        "x = 'end'; % end",
        "%{\nend\n%{\nend\n%}\nend\n%}",
        "if x, y = 1; else if z, y = 2; end, end",
        "x = [1 2\n 3 4]; do = 1; until = 2;",
        "do x++; until x > 3",
        "try x = 1; catch problem, end",
        "arguments\n X double\nend",
    ],
)
def test_only_its_own_end_closes_a_function(noise):
    text = f"x = 1;\nfunction J = computeCost(X)\n{noise}\nJ = X';\nend\ndisp(1)\n"
    (found,) = candidates(text)
    assert (found.state, found.start.line) == ("written", 2)
    assert found.last_line == text.count("\n") - 1


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("function J = computeCost(X)\nfor i = 1:3\nif X\nJ = -X;\nend\n", 2),
        ("function J = computeCost(X)\nJ = -X;\nend\nJ = J + 1;\nend\n", 5),
        ("function = (X)\nJ = -X;\nend\n", 1),
    ],
)
def test_a_block_that_does_not_match_is_located(text, line):
    (found,) = candidates(text, "computeCost.m")
    assert (found.state, found.problem.kind) == ("broken", "syntax")
    assert found.problem.location.line == line


@pytest.mark.parametrize(
    ("name", "body", "state"),
    [
        ("computeCost", "m = length(y);\nJ = 0;", "stub"),
        ("computeCost", "% Later.", "stub"),
        ("computeCost", "error('To do');", "stub"),
        ("computeCost", "J = 32.07;", "written"),
        ("computeCost", "J = 0; disp(X * theta - y)", "written"),
        ("computeCost", "J = other(X, y, theta);", "written"),
        ("featureNormalize", "Z = X; mu = zeros(1, size(X, 2)); sigma = mu;", "stub"),
        ("featureNormalize", "Z = X; mu = mean(X); sigma = std(X);", "written"),
        ("gradientDescent", "for k = 1:num_iters\nJ(k) = computeCost(X, y, theta);\nend", "stub"),
        ("gradientDescent", "for k = 1:num_iters\ntheta = step(X, y, theta);\nend", "written"),
    ],
)
def test_a_template_computes_nothing(name, body, state):
    (found,) = candidates(function(name, body), names=(name,))
    assert found.state == state


@pytest.mark.parametrize(
    ("file_name", "own_name", "naming"),
    [
        ("lab.m", "compute_cost", "documented"),
        ("computeCost.m", "Untitled", "documented"),
        ("computeCostMulti.m", "f", "alias"),
        ("computeCost (2).m", "f", "file"),
        ("lab.m", "computeCost2", "suffixed"),
        ("lab.m", "f", None),
    ],
)
def test_a_function_is_known_by_its_name_or_its_files(file_name, own_name, naming):
    found = candidates(f"function J = {own_name}(X)\nJ = -X;\nend", file_name)
    assert [each.naming for each in found] == ([naming] if naming else [])


def test_layout_and_comments_do_not_change_a_digest():
    texts = ["J = -X;", "J=-X % minus", "J = X';"]
    one, same, other = (candidates(function("computeCost", text))[0].digest for text in texts)
    assert one == same != other


def test_a_script_with_no_function_is_noticed():
    found = find([file("J = sum(e .^ 2);", "computeCost.m")], COST)
    assert (found.candidates, found.has_script) == ([], True)


def test_any_damage_to_a_file_can_be_read_and_keeps_its_line_numbers():
    rng = random.Random(1)
    texts = [text for path in RIGHT for text in files_of(path).values()]
    scraps = [*"'\"([{)]}%#;,\n\\=@.", "...", " end ", "\nfunction ", "\n%{\n", " if ", "；"]
    for _ in range(400):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(scraps) + text[at + rng.choice([0, 1, 9]) :]
        candidates(text, "computeCost.m")
        for each in file(text).definitions:
            added = 0 if each.closer or each.is_anonymous else 1
            lines = each.tokens[-1].line - each.start.line + added
            assert respelt(each, "f", {}, ()).count("\n") == lines, text


def live_script(*paragraphs):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t><![CDATA[{text}]]></w:t></w:r>'
        "</w:p>"
        for style, text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("matlab/document.xml", document)
    return packed.getvalue()


def test_a_live_script_gives_its_code_and_not_its_prose():
    data = live_script(("code", "x = 1 < 2;"), ("text", "The end"), ("code", reference("rms")))
    assert Matlab().text_of(".mlx", data) == f"x = 1 < 2;\n{reference('rms')}"
    with pytest.raises(ValueError, match="zip"):
        Matlab().text_of(".mlx", data[:200])
