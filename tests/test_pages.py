"""The pages of `grade`, in headless Chromium."""

import base64
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from grading import EXAMPLES, WRONG_RMS, add_settings, grade, totals
from msgspec.structs import replace

from autograder.gradebook.class_page import class_page
from autograder.gradebook.store import Store
from autograder.wording import Message

webdriver = pytest.importorskip("selenium.webdriver")
DRIVER, CHROMIUM = shutil.which("chromedriver"), shutil.which("chromium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (DRIVER and CHROMIUM), reason="needs Chromium and its driver"),
]

MARKUP = "<b>x</b><script>document.title='ran'</script>"
PAGES = ["index.html", "answers.html", "students/07_wrong_several/feedback.html"]
PAGES += ["students/12_empty/feedback.html", "instructor/students/10_broken.html"]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # Chromium's own sandbox cannot start as root, which is how containers run the tests.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    home = tmp_path_factory.mktemp("pages")
    handins = shutil.copytree(EXAMPLES, home / "in", ignore=shutil.ignore_patterns("1[12]_*"))
    (handins / "12_empty").mkdir()
    (handins / "12_empty" / "photo.txt").write_text("made up", "utf-8")
    for student in ("06_wrong_cost", "09_unfinished"):
        (handins / student / "rms.py").write_text(WRONG_RMS, "utf-8")
    (handins / "01_right" / "实验 #1 50%.pdf").write_bytes(b"%PDF-1.4")
    (handins / "01_right" / "lab.docx").write_bytes(b"PK")
    (handins / "05_wrong_update" / "answers.md").write_text(f"{MARKUP}\n" + "w" * 300, "utf-8")
    noisy = f'def rms(a, b):\n    print("""{MARKUP}""")\n    raise ValueError("""{MARKUP}""")\n'
    (handins / "07_wrong_several" / "rms.py").write_text(noisy, "utf-8")
    names = f"id,name\n07_wrong_several,{MARKUP}\n01_right,学生甲\n"
    names += '08_slips,"Émile, Søren"\n99,Student 99\n'
    (home / "roster.csv").write_text(names, "utf-8")
    (home / "out").mkdir()
    comments = f"student_id,points,comment\n07_wrong_several,2,{MARKUP}\n"
    (home / "out" / "adjustments.csv").write_text(comments, "utf-8")
    grade(handins, home / "out", "--roster", home / "roster.csv")
    return home / "out"


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    return [element.text for element in find(browser, selector) if element.is_displayed()]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_stands_alone_fits_a_phone_and_keeps_text_as_text(browser, out, page):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get((out / page).as_uri())
    browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
    width = browser.execute_script("return document.documentElement.scrollWidth")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 360
    assert browser.get_log("browser") == []
    assert not find(browser, "[src], link[rel=stylesheet]")
    assert browser.title != "ran"
    assert "x" not in texts(browser, "b")
    if page in PAGES[:3]:
        assert MARKUP in browser.execute_script("return document.body.textContent")
    for link in browser.execute_script("return [...document.links].map(link => link.href)"):
        assert Path(url2pathname(urlparse(link).path)).exists()


def test_the_table_sorts_by_number_with_blanks_last(browser, out):
    browser.get((out / "index.html").as_uri())
    scores = sorted(filter(None, totals(out).values()), key=float)
    total = next(button for button in find(browser, "th button") if button.text == "Total")
    for expected in (scores, scores[::-1]):
        total.click()
        assert texts(browser, "tbody td:nth-child(3)") == [*expected, "", ""]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("学生甲", ["01_right"]),
        ("soren emile", ["08_slips"]),
        ("not_handed_in", ["99"]),
        ("WRONG_c", ["06_wrong_cost"]),
        ("needs attention", ["12_empty"]),
        ("sequential", ["05_wrong_update", "07_wrong_several"]),
        ("nobody", []),
    ],
)
def test_the_table_is_searched(browser, out, typed, found):
    browser.get((out / "index.html").as_uri())
    find(browser, "input")[0].send_keys(typed)
    assert texts(browser, "tbody td:first-child") == found
    assert texts(browser, "#count") == [f"{len(found)} of 12"]


def test_the_class_page_shows_what_to_act_on(browser, out):
    browser.get((out / "index.html").as_uri())
    assert sum(int(count or 0) for count in texts(browser, ".histogram span")) == 10
    assert "photo.txt" in texts(browser, "#attention")[0]
    assert "Student 99" in texts(browser, "#attention")[0]
    commonest = texts(browser, "#mistakes li")[0]
    assert commonest.startswith("2\n")
    assert "07_wrong_several" in commonest
    assert {"lab.docx", "实验 #1 50%.pdf"} < set(texts(browser, "tbody tr:first-child a"))


def test_feedback_marks_the_line_and_names_the_cause(browser, out):
    browser.get((out / "students" / "10_broken" / "feedback.html").as_uri())
    assert texts(browser, ".total") == [f"{totals(out)['10_broken']} / 100"]
    assert [line.strip() for line in texts(browser, "mark")] == [
        "return np.linalg.inv(X.T @ X @ X.T @ y",
        "return np.sqrt(np.sum(squares) / count)",
    ]
    browser.get((out / "students" / "05_wrong_update" / "feedback.html").as_uri())
    assert "Likely cause" in texts(browser, "#gradientDescent")[0]


def test_answers_are_gathered_by_question(browser, course, tmp_path):
    add_settings(course, '[[questions]]\nid = "essay"\ntext = "Why square?"\npoints = 5')
    for student in "abcd":
        work = shutil.copytree(EXAMPLES / "01_right", tmp_path / "in" / student)
        if student == "d":
            (work / "lab.pdf").write_bytes(b"%PDF-1.4")
        elif student != "c":
            (work / "answers.md").write_text(f"## essay\nBecause {student}.", "utf-8")
    for _ in ("first run", "from stored results"):
        grade(tmp_path / "in", tmp_path / "out", "--course", course)
        browser.get((tmp_path / "out" / "answers.html").as_uri())
        assert texts(browser, "section:last-of-type .typed") == ["Because a.", "Because b."]
        assert texts(browser, "section:last-of-type summary") == [
            "No typed answer, but a document to read, from 1 of 4",
            "No answer found from 1 of 4",
        ]
    browser.get((tmp_path / "out" / "index.html").as_uri())
    assert texts(browser, ".tiles .figure")[:2] == ["0 / 4", "100 / 100"]


def test_back_restores_the_search_and_the_order(browser, out):
    browser.get((out / "index.html").as_uri())
    find(browser, "input")[0].send_keys("wrong")
    for _ in range(2):
        find(browser, "th button")[0].click()
    before = texts(browser, "tbody td:first-child")
    assert before == ["07_wrong_several", "06_wrong_cost", "05_wrong_update"]
    find(browser, "tbody tr:not([hidden]) a")[0].click()
    browser.back()
    assert texts(browser, "tbody td:first-child") == before


def test_the_class_page_gives_what_a_ruling_needs(browser, out):
    browser.get((out / "index.html").as_uri())
    assert "computeCost.no-half" in texts(browser, "#mistakes .setting")
    assert texts(browser, "#checks .setting")[0].startswith("test_")
    assert texts(browser, "#unexplained li:first-child a") == ["06_wrong_cost", "09_unfinished"]
    assert not find(browser, "a[href='adjustments.csv']")
    assert MARKUP in texts(browser, "td.comment")
    find(browser, "#unexplained a")[0].click()
    dispute = texts(browser, "#rms .dispute")[0]
    assert "These entries of" in dispute
    assert "np.array([" in dispute


def test_feedback_starts_with_what_to_fix_and_shows_what_differs(browser, out):
    browser.get((out / "students" / "05_wrong_update" / "feedback.html").as_uri())
    assert texts(browser, "section")[0].startswith("What to fix\ngradientDescent")
    expected, given = (texts(browser, f".values dd:nth-of-type({n}) em") for n in (1, 2))
    assert len(expected) == len(given) > 0
    assert not set(expected) & set(given)


@pytest.fixture(scope="module")
def large_class(out):
    """600 copies of one row, each with a note of one kind, and the last with another too."""
    book = Store(out).read_book()
    book.exercises |= {f"anotherLongExercise{n}": 1 for n in range(6)}
    row = book.rows[0]
    book.rows = [
        replace(
            row,
            student=replace(row.student, id=f"row{n:03}"),
            listed=[Message("Common {n}.", {"n": n})],
        )
        for n in range(600)
    ]
    book.rows[-1].listed.append(Message("A rare note."))
    (out / "large.html").write_bytes(class_page(book, out))
    return (out / "large.html").as_uri()


def test_a_large_class_keeps_its_statuses_links_and_rare_notes_in_sight(browser, large_class):
    wide = {"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", wide)
    browser.get(large_class)
    cells = [find(browser, selector)[0].rect for selector in ("td.standing", "td.links")]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert all(cell["x"] + cell["width"] < 1280 for cell in cells)
    notes = texts(browser, "#notes")[0]
    assert ("A rare note." in notes, notes.count("Common")) == (True, 1)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_printing_gives_every_row(browser, large_class):
    browser.get(large_class)
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    table = text.stdout.decode().rpartition("Students")[2]
    assert all(f"row{n:03}" in table for n in range(600))
