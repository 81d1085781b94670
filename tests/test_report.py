"""`autograder report`: the numbers, the gaps and flags, and the files. Hand-ins are made up."""

import html
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import numpy as np
import pytest
import typst
from reporting import shrink_report
from support import EXERCISES, ROOT, write_handin

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.report.build import build_report

pytestmark = pytest.mark.slow
MATRIX_STYLE = {
    "computeCost": """
        import numpy as np
        def computeCost(X, y, theta):
            return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))
    """,
    "gradientDescent": """
        import numpy as np
        from computeCost import computeCost
        def gradientDescent(X, y, theta, alpha, iters):
            cost = np.zeros(iters)
            for i in range(iters):
                theta = theta - alpha / len(X) * (X * theta.T - y).T * X
                cost[i] = computeCost(X, y, theta)
            return theta, cost
    """,
    "normalEqn": "def normalEqn(X, y):\n    return (X.T * X).I * X.T * y\n",
    "driver": "import numpy as np\nX = np.matrix(np.loadtxt('points.txt'))\n",
}
WRONG_RMS = "import numpy as np\ndef rms(p, a):\n    return np.mean(np.abs(p - a))\n"
has_chinese_font = any("CJK" in family for family in typst.Fonts().families())


@pytest.fixture(scope="module")
def marker():
    with Marker(Course(ROOT).assignment("linear_regression"), hidden=False, sandbox="off") as it:
        yield it


@pytest.fixture(scope="module")
def reference(autograder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    done = autograder("report", write_handin(folder / "work"), "--out", folder / "out")
    assert done.returncode == 0, done.stderr
    return folder / "out"


@pytest.fixture
def build(marker, tmp_path):
    """Builds a report in this process, which spares each test the libraries' start-up."""

    def build(settings="", answers="", forgiving=False, **modules):
        work = write_handin(tmp_path / "work", **modules)
        (work / "report.toml").write_text(settings, "utf-8")
        (work / "answers.md").write_text(answers, "utf-8")
        built = build_report(marker, work, tmp_path / "out", forgiving=forgiving)
        assert built.pdf_problem is None
        return tmp_path / "out"

    return build


def record(out):
    return json.loads((out / "report.json").read_text("utf-8"))


def page_text(out):
    page = re.sub(r"<style>.*?</style>", "", (out / "report.html").read_text("utf-8"), flags=re.S)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def pdf_text(out):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler's pdftotext")
    command = ["pdftotext", "-enc", "UTF-8", out / "report.pdf", "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}")
    else:
        yield path, value


def test_the_reference_gives_the_published_numbers(reference):
    results = record(reference)["results"]
    trucks, heights = results["food_trucks"], results["heights"]
    for found, published in [
        (trucks["cost_at_zero"]["J"], 32.072734),
        (trucks["descent"]["theta"], [-3.630291, 1.166362]),
        (trucks["normal_equation"]["theta"], [-3.895781, 1.193034]),
        (trucks["scikit_learn"]["theta"], [-3.895781, 1.193034]),
        (trucks["profits"]["descent"]["dollars"], [4519.77, 45342.45]),
        (heights["one_step"]["theta"], [0.074528, 0.380022]),
        (heights["from_zeros"]["theta"], [0.750150, 0.063883]),
        (heights["lab_rate"]["theta"], [0.749880, 0.063933]),
        (heights["predictions"]["from_zeros"]["metres"], [0.973742, 1.197334]),
        (results["houses"]["descent"]["theta"], [89597.91, 139.2107, -8738.02]),
    ]:
        assert found == pytest.approx(published, rel=1e-5)
    assert [round(p["dollars"], 2) for p in results["houses"]["prices"].values()] == [293081.46] * 3


def test_housing_agrees_with_an_independent_calculation(reference):
    rows = np.loadtxt(ROOT / "data" / "housing.txt")[np.random.RandomState(0).permutation(506)]
    scaled = (rows[:, :13] - rows[:400, :13].mean(0)) / rows[:400, :13].std(0)
    X, y = np.c_[np.ones(506), scaled], rows[:, 13]
    results = record(reference)["results"]
    runs = results["parameter_study"]["runs"]
    assert len(runs) == 8
    for run in [results["housing"], *runs]:
        # Descent in closed form: the distance from the optimum shrinks by one matrix each step.
        best = np.linalg.lstsq(X[:400], y[:400], rcond=None)[0]
        step = np.eye(14) - run["alpha"] * X[:400].T @ X[:400] / 400
        theta = best - np.linalg.matrix_power(step, run["iterations"]) @ best
        squares = (X @ theta - y) ** 2
        assert run["fit"]["theta"] == pytest.approx(theta, abs=1e-9 * np.abs(theta).max())
        assert run["rms"]["training"] == pytest.approx(squares[:400].mean() ** 0.5)
        assert run["rms"]["test"] == pytest.approx(squares[400:].mean() ** 0.5)
        assert run["fit"]["diverged"] == (run["alpha"] == 0.35)


@pytest.mark.parametrize("read", [page_text, pdf_text])
def test_both_documents_show_the_numbers_in_the_labs_order(reference, read):
    text = read(reference)
    order = ["Student id", "Aims", "Principle", "Content", "Results", "32.0727", "−3.6303"]
    order += ["0.7502", "293,081.46", "LSTAT", "Parameter study", "Discussion"]
    assert sorted(order, key=text.index) == order
    assert "stand-in" in text
    assert "Gap" not in text and "†" not in text


def test_the_page_is_self_contained(reference):
    page = (reference / "report.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert sources == ["data:"] * len(list(reference.glob("figures/*.svg"))) and len(sources) == 11


def test_matrix_style_gives_the_same_report(reference, build):
    out = build(**MATRIX_STYLE)
    given, right = (dict(leaves(record(each))) for each in (out, reference))
    # Beside slopes of 1e52, the intercept of the wildest run is rounding error.
    noise = {"/results/parameter_study/runs/7/fit/theta/0": 0}
    assert given | noise == pytest.approx(right | noise)
    assert page_text(out) == page_text(reference)


def test_a_wrong_function_changes_its_numbers_and_is_flagged_beside_them(reference, build):
    out = build(rms=WRONG_RMS)
    housing, right = record(out)["results"]["housing"], record(reference)["results"]["housing"]
    assert housing["rms"]["test"] < right["rms"]["test"] - 0.5
    assert housing["rms"]["failing"] == ["rms"]
    assert housing["fit"] == right["fit"]
    assert f"{housing['rms']['test']:.4f}†" in page_text(out)
    assert "Fails its checks: rms." in page_text(out)


def test_a_wrong_helper_is_flagged_beside_the_curves_that_it_made(build):
    out = build(
        computeCost="def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 2).sum()"
    )
    assert "computeCost" in record(out)["figures"]["trucks_history"]["failing"]
    assert "computeCost" in record(out)["figures"]["trucks_surface"]["failing"]
    assert record(out)["results"]["food_trucks"]["normal_equation"]["failing"] == []


def test_untouched_stubs_give_a_report_of_gaps(autograder, course):
    done = autograder("report", "--out", "out", cwd=course)
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Unfinished, and shown as gaps: {', '.join(EXERCISES)}." in done.stdout
    made = [path for path, _ in leaves(record(course / "out")) if re.search("/(theta|J)/", path)]
    assert made and all("scikit_learn" in path for path in made)
    assert "Gap: gradientDescent is not written yet." in page_text(course / "out")
    assert "32.07" not in page_text(course / "out")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("raise KeyError('<b>#oops')", "failed"),
        ("import os; os._exit(3)", "failed"),
        ("return [1.0] * 7", "wrong_size"),
    ],
)
def test_a_broken_function_leaves_gaps_only_where_it_is_needed(reference, build, body, kind):
    out = build(normalEqn=f"def normalEqn(X, y):\n    {body}\n")
    trucks = record(out)["results"]["food_trucks"]
    assert trucks["normal_equation"]["gap"]["kind"] == kind
    assert trucks["profits"]["normal_equation"]["gap"]["function"] == "normalEqn"
    assert trucks["descent"] == record(reference)["results"]["food_trucks"]["descent"]
    assert "Gap: normalEqn" in page_text(out)
    assert "<b>#oops" not in (out / "report.html").read_text("utf-8")


def test_a_descent_without_its_history_still_shows_theta(build):
    out = build(
        gradientDescent="""
        def gradientDescent(X, y, theta, alpha, num_iters):
            for _ in range(num_iters):
                theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
            return theta
        """
    )
    assert "−3.6303†" in page_text(out)
    assert record(out)["figures"]["trucks_history"]["gap"]["kind"] == "no_value"


@pytest.mark.parametrize("number", ["float('nan')", "float('inf')", "-1.7e308", "1e25", "1.0"])
def test_no_returned_number_breaks_the_report(build, number):
    def returning(name, parameters, value):
        return f"import numpy as np\nv = {number}\ndef {name}({parameters}):\n    return {value}\n"

    out = build(
        computeCost=returning("computeCost", "X, y, theta", "v"),
        gradientDescent=returning("gradientDescent", "X, y, t, a, n", "t * 0 + v, np.full(n, v)"),
        normalEqn=returning("normalEqn", "X, y", "np.full(X.shape[1], v)"),
        rms=returning("rms", "predicted, actual", "v"),
    )
    assert "Fails its checks" in page_text(out)
    assert [name for name, figure in record(out)["figures"].items() if figure["gap"]] == []


def test_the_student_chooses_the_study_and_divergence_spares_the_axes(build):
    out = build("learning_rates = [3, 0.1]\niterations = [1, 2000]\ntraining_rows = 300")
    study = record(out)["results"]["parameter_study"]
    assert (study["training_rows"], study["test_rows"]) == (300, 206)
    outcomes = [(run["alpha"], run["iterations"], run["fit"]["diverged"]) for run in study["runs"]]
    assert outcomes == [(0.1, 1, False), (0.1, 2000, False), (3, 1, True), (3, 2000, True)]
    labels = re.findall(r">([^<]+)</text>", (out / "figures/study_history.svg").read_text("utf-8"))
    assert "α = 3 (diverged)" in labels
    assert {"50", "100", "200"} <= set(labels)


@pytest.mark.parametrize("read", [page_text, pdf_text])
def test_a_students_words_stay_text(build, read):
    words = '#panic("x") <script>alert(1)</script> $a_1$ *b* \\u{41} ]'
    out = build(f"id = 7\nname = '{words}'", f"## scaling\n{words}\x00\n")
    assert read(out).count(words) == 2
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed((out / "report.html").read_text("utf-8"))
    assert "table" in tags and "script" not in tags


@pytest.mark.skipif(not has_chinese_font, reason="needs a Noto CJK font")
def test_the_chinese_report(build):
    out = build('language = "zh"\nname = "学生甲"', "## scaling\n尺度相近时收敛更快。")
    for words in ("实验目的", "学生甲", "城市人口（万人）", "尺度相近时收敛更快", "293,081.46"):
        assert words in pdf_text(out)


def test_a_character_that_no_font_has_is_spelt_out(build):
    assert "odd [U+0378] one" in pdf_text(build(answers="## scaling\nodd \u0378 one"))


@pytest.mark.skipif(not shutil.which("fc-list"), reason="hides the fonts through fontconfig")
def test_without_a_chinese_font_the_page_is_written_and_the_font_named(
    autograder, reference, course, tmp_path
):
    shrink_report(course)
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>", "utf-8")
    out = shutil.copytree(reference, tmp_path / "out")
    env = {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = autograder("report", "--out", out, "--lang", "zh", env=env, cwd=course)
    assert done.returncode == 2
    assert "Noto Sans CJK SC" in done.stderr
    assert "实验目的" in page_text(out)
    assert not (out / "report.pdf").exists(), "the earlier PDF is stale"


@pytest.mark.parametrize("name", ["report.pdf", "report.html", "figures/trucks_data.svg"])
def test_a_persons_file_is_never_replaced(build, name):
    out = build()
    (out / name).write_text("my own", "utf-8")
    before = record(out)
    with pytest.raises(UserError, match="has been edited"):
        build(rms=WRONG_RMS)
    assert (out / name).read_text("utf-8") == "my own"
    assert record(out) == before


def test_a_second_run_drops_stale_figures_and_keeps_other_files(build):
    (build() / "figures" / "mine.svg").write_text("my own", "utf-8")
    out = build(computeCost="")
    assert not (out / "figures" / "trucks_surface.svg").exists()
    assert (out / "figures" / "mine.svg").exists()


def test_bad_settings_stop_a_students_own_report(build):
    with pytest.raises(UserError, match="`iterations` cannot be"):
        build("iterations = [0]")


def test_in_a_batch_bad_settings_are_noted_and_stop_nothing(build):
    out = build("iterations = [0]", forgiving=True)
    assert "report.toml is not valid" in page_text(out)
    assert record(out)["study"]["iterations"] == [100, 1000]


def test_reports_built_side_by_side_keep_their_own_figures(marker, tmp_path):
    rates = [0.02, 0.03, 0.04]

    def figure_for(rate):
        work = write_handin(tmp_path / str(rate))
        (work / "report.toml").write_text(f"learning_rates = {rate}\niterations = 9", "utf-8")
        build_report(marker, work, work / "out")
        return re.findall(
            r"α = ([\d.]+)", (work / "out/figures/study_prices.svg").read_text("utf-8")
        )

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(figure_for, rates)) == [[str(rate)] for rate in rates]
