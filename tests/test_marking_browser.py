"""The marking page in Chromium, worked by keyboard."""

import csv
import shutil

import pytest
from browsing import CHROMIUM, DRIVER, chromium, press, resize, text, visit, wait_for
from grading import grades
from marking import MARKUP, Tab, make_class, regrade, serving
from support import run_autograder

from autograder.marking_page.desk import key_of

Keys = pytest.importorskip("selenium.webdriver").Keys
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (DRIVER and CHROMIUM), reason="needs Chromium and its driver"),
]
ENTER = Keys.ENTER


@pytest.fixture(scope="module")
def driver():
    with chromium() as driver:
        yield driver


@pytest.fixture
def browser(driver):
    resize(driver, 1280, 800)
    yield driver
    # A page that is left open would go on asking for its server.
    driver.get("about:blank")
    driver.get_log("browser")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("browser"))


@pytest.fixture
def home(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "home")


def canvas_upload(home):
    lines = ["Student,ID,SIS User ID,Section,linear_regression (7)", "Points Possible,,,,109"]
    lines += [f"Student {n},{n},100{n},A," for n in range(1, 9)]
    (home / "canvas.csv").write_text("\n".join(lines), "utf-8")
    options = ("--sheet", home / "canvas.csv", "--out", home / "upload.csv")
    done = run_autograder("export", "canvas", home / "out", *options)
    assert done.returncode == 0, done.stderr
    with (home / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[1:]
    return {row["SIS User ID"]: row["linear_regression (7)"] for row in rows}


def test_two_markers_mark_a_class_by_keyboard_through_a_killed_server_and_a_regrade(browser, home):
    def shown():
        return browser.title.removesuffix(" · Linear regression")

    out, first = home / "out", browser.current_window_handle
    browser.switch_to.new_window("window")
    second = browser.current_window_handle
    with (
        serving(out, "--marker", "one") as (killed, address),
        serving(out, "--marker", "two") as (_, other_address),
    ):
        visit(browser, other_address)
        press(browser, ENTER)
        assert shown() == "rate · Student Ána"

        # The first answer is open in the other window. Each that follows takes two keystrokes.
        browser.switch_to.window(first)
        visit(browser, address)
        press(browser, ENTER)
        assert shown() == "rate · Student Bo"
        press(browser, "2", ENTER, "1", ENTER)
        assert shown() == "rate · Student Di"
        press(browser, "3")
        assert text(browser, "#points") == "4"

        killed.kill()
        killed.wait()
        press(browser, "2", ENTER)
        assert browser.find_element("id", "offline").is_displayed()
        assert (shown(), text(browser, "#points")) == ("rate · Student Di", "4")

        browser.switch_to.window(second)
        press(browser, "1", ENTER, "aOff the point", Keys.TAB, "-4", ENTER, ENTER, "x", ENTER)
        assert shown() == "scaling · Student Ána"
        regrade(home)
        press(browser, "4", ENTER, "2.5", ENTER, "cGood: say 为什么.", ENTER, "f", ENTER)
        assert shown() == "scaling · Student Di"

        browser.switch_to.window(first)
        with serving(out, "--marker", "one") as (_, address):
            visit(browser, address)
            press(browser, ENTER, "55", ENTER)
            assert "marked from 0 to 4" in text(browser, "#problem")
            assert (shown(), text(browser, "#points")) == ("scaling · Student Fa", "")
            press(browser, "3", ENTER, "u", "1", ENTER, "0", ENTER)

            browser.switch_to.window(second)
            press(browser, "2", ENTER, "s/gu", ENTER, "160", ENTER)
            assert text(browser, "#total") == "60"
            browser.close()
            browser.switch_to.window(first)
            # Changing the points of "Only one case is right" changes those of Student Bo.
            press(browser, "o1e2", "3.5", ENTER)

    regrade(home)
    assert canvas_upload(home) == {
        "1001": "109",
        "1002": f"{float(grades(out)['1002']['auto_score']) + 3.5 + 2.5:g}",
        "1003": "109",
        "1004": "106",
        "1005": "106",
        "1006": "102",
        "1007": "60",
    }
    assert Tab(out, "one").row("1003").entries.questions["scaling"].comment == "Good: say 为什么."


def test_anothers_mark_appears_and_a_disagreement_is_settled_with_one_key(browser, home):
    with serving(home / "out", "--marker", "one") as (_, address):
        visit(browser, f"{address}mark/rate/{key_of('1001')}")
        other = Tab(home / "out", "two").answer("1001")
        other.toggle("Both cases are right")
        wait_for(browser, "document.querySelector('#points').value === '5'")
        press(browser, "3")
        assert "Markers disagree" in browser.find_element("id", "doubt").text
        assert other.row("1001").status == "needs_attention"
        press(browser, "y")
        assert other.row("1001").marks == {"rate": 4}

        # A comment that is left by a click is saved, and the click is not lost.
        press(browser, "cHalf typed")
        browser.find_element("css selector", "[data-key='3']").click()
        wait_for(browser, "document.querySelector('#points').value === '5'")
        assert other.row("1001").entries.questions["rate"].comment == "Half typed"


def test_every_screen_fits_a_phone_and_runs_no_script_of_a_students(browser, graded):
    paths = ["", "students", "similar", "similar/1", "markers", f"students/{key_of('1004')}"]
    paths += [f"mark/rate/{key_of(student)}" for student in ("1003", "1004")]
    resize(browser, 360, 740)
    with serving(graded / "out", "--marker", "one") as (_, address):
        for path in paths:
            visit(browser, address + path)
            if browser.find_elements("id", "materials"):
                wait_for(browser, "document.querySelector('.tabs')")
                for _ in browser.find_elements("css selector", ".tabs a"):
                    before = text(browser, ".tabs [aria-current]")
                    press(browser, "v")
                    current = "document.querySelector('.tabs [aria-current]').innerText"
                    wait_for(browser, f"{current} !== {before!r}")
            assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
            assert browser.title != "ran"
        assert MARKUP in text(browser, "#answer")
        assert browser.get_log("browser") == []
