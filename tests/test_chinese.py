"""The lab as it is set in Chinese, from the release to the feedback. Every student is made up."""

import html
import re
import shutil
import sys
import zipfile

import pytest
from grading import grades, run_here
from marking import docx
from matlab import needs_octave, write_matlab
from releasing import WORK, run
from support import ROOT, needs_sandbox, write_handin

pytestmark = [pytest.mark.slow, needs_octave, needs_sandbox]

# No command or identifier in these pages has two plain words in a row, and every sentence has.
ENGLISH = re.compile(r"\b[A-Za-z][a-z]+ [a-z]+\b(?![_(.]\w)")
CODE = re.compile(r"(?s)<(style|script|pre|code|math)\b.*?</\1>|```.*?```|`[^`\n]*`")
# Python and Octave raise their errors in English, and a page quotes them as they are.
QUOTED_ERROR = re.compile(r"TypeError: ufunc 'bitwise_xor'.*|for x\^y, only square matrix.*")
NUMPY = "import numpy as np\n"
NO_HALF = "你的代价是正确值的两倍"
NO_ROOT = "你返回的是均方误差"

# How each kind of student writes the work, what it changes, and what the feedback must say.
KINDS = [
    (write_handin, {}, "项通过"),
    (write_matlab, {}, "项通过"),
    (
        write_handin,
        {"computeCost": NUMPY + "def computeCost(X, y, t):\n  return np.mean((X @ t - y) ** 2)"},
        NO_HALF,
    ),
    (write_matlab, {"computeCost": "J = mean((X * theta - y) .^ 2);"}, NO_HALF),
    (write_handin, {"rms": NUMPY + "def rms(p, a):\n  return np.mean((p - a) ** 2)"}, NO_ROOT),
    (write_matlab, {"rms": "r = mean((p - a) .^ 2);"}, NO_ROOT),
    (write_handin, {"rms": "def rms(p, a):\n  return (p - a) ^ 2"}, "^ 不是乘方"),
    (write_matlab, {"rms": "r = sqrt(mean((p - a) ^ 2));"}, "请改用 .^ 运算符"),
    (write_handin, {"normalEqn": None}, "没有找到名为 normalEqn 的函数"),
    (write_matlab, {"normalEqn": None}, "没有找到名为 normalEqn 的函数"),
]
STUDENTS = {f"202700{number:02}": f"学生{number:02}" for number in range(1, 31)}
ABSENT = "20270031"


def english_in(text):
    return ENGLISH.findall(QUOTED_ERROR.sub("", CODE.sub("\n", text)))


def prose_of(page):
    """What a page says, without its code."""
    source = page.read_text("utf-8")
    labels = re.findall(r'(?:title|alt|placeholder|aria-label)="([^"]*)"', source)
    return html.unescape("\n".join([re.sub(r"<[^>]*>", "\n", CODE.sub("\n", source)), *labels]))


def on_a_chinese_console(*arguments, cwd):
    """What the command prints in code page 936. A character that it lacks would be escaped."""
    script = "import subprocess, sys; print(subprocess.run(sys.argv[1:], stdout=-1).stdout.hex())"
    command = [sys.executable, *arguments]
    done = run(sys.executable, "-c", script, *command, cwd=cwd, env={"PYTHONIOENCODING": "gbk"})
    return bytes.fromhex(done.stdout).decode("gbk")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("课程")
    for name in ("assignments", "solutions", "data", "report_template"):
        shutil.copytree(ROOT / name, course / name)
    with (course / "assignments" / "course.toml").open("a") as settings:
        settings.write('language = "zh"\n')
    return course


@pytest.fixture(scope="module", params=["python", "matlab"])
def release(request, course, tmp_path_factory):
    out = tmp_path_factory.mktemp("发布") / request.param
    done = run_here("release", "--code", request.param, "--out", out, cwd=course)
    assert done.returncode == 0, done.stderr
    assert "学生从中看不到任何解答" in done.stdout
    return out


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    """The results folder, and what `grade` printed."""
    folder = tmp_path_factory.mktemp("实验三")
    (folder / "作业").mkdir()
    for number, (student, name) in enumerate(STUDENTS.items()):
        write, changes, _ = KINDS[number % len(KINDS)]
        work = write(folder / "学生的电脑" / student, **changes)
        with zipfile.ZipFile(folder / "作业" / f"实验三+{student}+{name}.zip", "w") as archive:
            archive.writestr(f"实验三/实验报告-{name}.docx", docx("学习率过大时，代价会发散。"))
            for file in work.iterdir():
                archive.write(file, f"实验三/代码/{file.name}")
    listed = {**STUDENTS, ABSENT: "学生31"}
    rows = ["学号,姓名,班级", *(f"{student},{name},一班" for student, name in listed.items())]
    (folder / "花名册.csv").write_text("\n".join(rows), "gbk", newline="\r\n")
    out = folder / "成绩"
    done = run_here(
        "grade", folder / "作业", "--roster", folder / "花名册.csv", "--out", out, cwd=course
    )
    assert done.returncode == 0, done.stderr
    return out, done.stdout


def test_the_search_for_english_finds_it():
    assert english_in("得分：10/20 Hidden checks will decide")
    assert not english_in("theta = [2, 1] 在 5 个样本上的代价。")


def test_a_release_reads_in_chinese(release):
    assert "代价函数" in prose_of(release / WORK / "handout.html")
    assert not english_in(prose_of(release / WORK / "handout.html"))
    for name in ("README.md", WORK / "answers.md"):
        assert not english_in((release / name).read_text("utf-8"))
    (stub,) = (release / WORK).glob("rms.*")
    assert "返回一组预测值的均方根误差" in stub.read_text("utf-8")


def test_a_release_checks_in_chinese_with_no_option(release, tmp_path):
    in_matlab = (release / WORK / "rms.m").exists()
    write, changes, advice = KINDS[3 if in_matlab else 2]
    said = on_a_chinese_console(
        "-m", "autograder", "check", write(tmp_path / "作业", **changes), cwd=release
    )
    assert advice in said
    assert "目前得分" in said
    assert "\\u" not in said
    assert not english_in(said)


@pytest.mark.parametrize("release", ["python"], indirect=True)
def test_run_and_submit_tell_right_from_wrong_in_code_page_936(release, tmp_path):
    own = shutil.copytree(release, tmp_path / "我的作业")
    # Building the report would take most of this test's time.
    shutil.rmtree(own / "report_template")
    write_handin(own / WORK, **KINDS[2][1])
    submit = ["-m", "autograder", "submit", "--id", "20270001", "--name", "学生01"]
    for command in ([WORK / "run.py"], submit):
        said = on_a_chinese_console(*command, cwd=own)
        assert "x computeCost" in said
        assert "+ rms" in said
        assert not english_in(said)
    assert "请提交 linear_regression+20270001+学生01.zip" in said


def test_both_programming_languages_earn_the_same(graded):
    rows = grades(graded[0])
    assert {student: rows[student]["name"] for student in STUDENTS} == STUDENTS
    totals = [float(rows[student]["total"]) for student in STUDENTS]
    assert totals == [100, 100, 90, 90, 92.5, 92.5, 85, 85, 85, 85] * 3
    assert rows[ABSENT]["total"] == ""


def test_feedback_holds_no_english_sentence(graded):
    for number, (student, name) in enumerate(STUDENTS.items()):
        prose = prose_of(graded[0] / "students" / student / "feedback.html")
        assert name in prose
        assert KINDS[number % len(KINDS)][2] in prose
        assert not english_in(prose), student


def test_the_instructor_reads_chinese_too(graded):
    out, said = graded
    assert "共 31 名学生，已为其中 30 名的代码评分" in said
    assert "学生31" in said
    assert not english_in(said.encode("gbk").decode("gbk"))
    assert NO_HALF in prose_of(out / "index.html")
    pages = [*out.glob("*.html"), *out.glob("instructor/**/*.html")]
    assert len(pages) > 1
    for page in pages:
        assert not english_in(prose_of(page)), page


def test_each_word_report_is_kept_for_the_instructor(graded):
    kept = {path.name for path in graded[0].rglob("*.docx")}
    assert kept >= {f"实验报告-{name}.docx" for name in STUDENTS.values()}


def test_export_speaks_the_language_of_the_results_from_any_folder(graded, tmp_path):
    done = run_here("export", "feedback", graded[0], "--out", "反馈.zip", cwd=tmp_path)
    assert "共 30 份反馈页" in done.stdout
