"""The pages of `grade`, in headless Chromium."""

import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from grading import EXAMPLES, add_settings, grade, totals

webdriver = pytest.importorskip("selenium.webdriver")
DRIVER, CHROMIUM = shutil.which("chromedriver"), shutil.which("chromium")
pytestmark = pytest.mark.skipif(not (DRIVER and CHROMIUM), reason="needs Chromium and its driver")

MARKUP = "<b>x</b><script>document.title='ran'</script>"
PAGES = ["index.html", "answers.html", "students/07_wrong_several/feedback.html"]
PAGES += ["students/12_matlab/feedback.html", "instructor/students/10_broken.html"]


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
    handins = shutil.copytree(EXAMPLES, home / "in", ignore=shutil.ignore_patterns("11_*"))
    (handins / "01_right" / "实验 #1 50%.pdf").write_bytes(b"%PDF-1.4")
    (handins / "01_right" / "lab.docx").write_bytes(b"PK")
    (handins / "05_wrong_update" / "answers.md").write_text(f"{MARKUP}\n" + "w" * 300, "utf-8")
    noisy = f'def rms(a, b):\n    print("""{MARKUP}""")\n    raise ValueError("""{MARKUP}""")\n'
    (handins / "07_wrong_several" / "rms.py").write_text(noisy, "utf-8")
    names = f"id,name\n07_wrong_several,{MARKUP}\n01_right,学生甲\n99,Student 99\n"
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
        assert Path(url2pathname(urlparse(link).path)).is_file()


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
        ("WRONG_c", ["06_wrong_cost"]),
        ("needs attention", ["12_matlab"]),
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
    assert "MATLAB" in texts(browser, "#attention")[0]
    assert "Student 99" in texts(browser, "#attention")[0]
    commonest = texts(browser, "#mistakes li")[0]
    assert commonest.startswith("2\n")
    assert "07_wrong_several" in commonest
    assert {"lab.docx", "实验 #1 50%.pdf"} < set(texts(browser, "tbody tr:first-child a"))


def test_feedback_marks_the_line_and_names_the_cause(browser, out):
    browser.get((out / "students" / "10_broken" / "feedback.html").as_uri())
    assert texts(browser, ".total") == ["70 / 100"]
    assert [line.strip() for line in texts(browser, "mark")] == [
        "return np.linalg.inv(X.T @ X @ X.T @ y",
        "return np.sqrt(np.sum(squares) / m)",
    ]
    browser.get((out / "students" / "05_wrong_update" / "feedback.html").as_uri())
    assert "Likely cause" in texts(browser, "#gradientDescent")[0]


def test_answers_are_gathered_by_question(browser, course, tmp_path):
    add_settings(course, '[[questions]]\nid = "essay"\ntext = "Why square?"\npoints = 5')
    for student in ("a", "b", "c"):
        work = shutil.copytree(EXAMPLES / "01_right", tmp_path / "in" / student)
        if student != "c":
            (work / "answers.md").write_text(f"## essay\nBecause {student}.", "utf-8")
    for _ in ("first run", "from stored results"):
        grade(tmp_path / "in", tmp_path / "out", "--course", course)
        browser.get((tmp_path / "out" / "answers.html").as_uri())
        assert texts(browser, "section:last-of-type .typed") == ["Because a.", "Because b."]
        assert texts(browser, "section:last-of-type summary") == ["No answer found from 1 of 3"]
