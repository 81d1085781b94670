"""The marking page's screens and forms, and the `mark` command."""

import io
import json
import re
import shutil
import signal
import socket
import sys
import time
import urllib.request
from html import unescape

import pytest
from grading import feedback, grade, grades
from marking import MARKUP, Tab, make_class, published, regrade, serving, words, write_answers
from support import ROOT, run_autograder, write_handin

from autograder.course.layout import Course
from autograder.marking_page import documents
from autograder.marking_page.desk import key_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("marking"))


@pytest.fixture(scope="module")
def converter():
    converter = documents.Converter()
    yield converter
    converter.close()


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded / "out", tmp_path / "out")


@pytest.fixture
def tab(out, converter):
    return Tab(out, "one", converter)


def links(html):
    """The addresses within the page that a piece of HTML points at, without the secret."""
    return [unescape(path) for path in re.findall(r'(?:href|src)="/[^/"]+(/[^"]*)"', html)]


def test_marks_reach_grades_csv_and_the_students_page(tab, out):
    assert tab.answer("1001").toggle("Only one case is right") is None
    assert tab.post(do="comment", comment=f"Why?\r\n{MARKUP}") is None
    assert published(out)["1001"]["status"] == "unmarked"
    tab.answer("1001", "scaling").post(f"{tab.path}/item", item_text="Vague", item_points="-1.5")
    row = published(out)["1001"]
    assert (row["rate"], row["scaling"], row["total"], row["section"]) == ("3", "2.5", "105.5", "A")
    page = feedback(out, "1001")
    assert all(text in words(page) for text in ("Only one case is right", "Vague", MARKUP))
    assert MARKUP not in page


@pytest.mark.parametrize("typed", ["3.5", "3,5", " ３．５ ", "3。5", "+3.50"])
def test_a_number_as_people_type_it(tab, typed):
    assert tab.answer("1001").type(typed) is None
    assert tab.row("1001").marks == {"rate": 3.5}


def test_a_slip_is_refused_and_changes_nothing(tab):
    tab.answer("1001").type("4")
    assert "marked from 0 to 5" in tab.type("55")
    assert "marked from 0 to 5" in tab.type("-1")
    for typed in ("nan", "inf", "1e0", "3 5", "four", "4/5", "9" * 400):
        assert "is not a number" in tab.type(typed)
    assert "up to 10,000" in tab.post(do="comment", comment="x" * 10_001)
    assert "up to 5" in tab.post(f"{tab.path}/item", item_text="Bonus", item_points="20")
    assert "Describe" in tab.post(f"{tab.path}/item", item_text=" ", item_points="1")
    assert tab.row("1001").marks == {"rate": 4}


def test_a_typed_mark_follows_the_items_under_it(tab):
    tab.answer("1001").toggle("Only one case is right")
    tab.type("3.5")
    tab.open(f"{tab.path}?edit=rubric")
    tab.post(f"/rubric/rate/{tab.item('Only one case is right')}", item_points="2")
    assert tab.row("1001").marks == {"rate": 2.5}


def test_a_group_is_marked_once_and_undone_once(tab):
    assert "Student Di, Student Ed" in words(tab.answer("1005").html)
    tab.answer("1004").toggle("Both cases are right")
    assert tab.row("1004").marks == tab.row("1005").marks == {"rate": 5}
    tab.post("/undo")
    assert tab.row("1004").marks == tab.row("1005").marks == {}


def next_stop(tab, query):
    path = tab.get(f"/mark?{query}").request.path.removeprefix(tab.root)
    ids = {key_of(student): student for student in tab.desk.rows}
    return " ".join(ids.get(part, part) for part in path.split("/")[2:])


def test_next_skips_what_is_marked_and_what_another_marker_has_open(tab, out):
    after = f"question=rate&after={key_of('1001')}"
    assert next_stop(tab, after) == "rate 1002"
    assert next_stop(tab, f"{after}&by=student") == "scaling 1001"
    assert next_stop(tab, "section=B") == "rate 1004"
    other = Tab(out, "two")
    other.answer("1002").type("1")
    other.answer("1003")
    assert next_stop(tab, after) == "rate 1004"
    assert "two has this answer open too" in tab.answer("1003").html
    for student in ("1001", "1003"):
        tab.answer(student).type("1")
    assert next_stop(tab, f"{after}&section=A") == "scaling 1001"


def test_changing_anothers_mark_is_a_disagreement_until_one_is_chosen(tab, out):
    other = Tab(out, "two")
    other.answer("1001").toggle("Both cases are right")
    other.answer("1001", "scaling").type("4")
    tab.answer("1001").toggle("Both cases are right")
    assert "stands until you give one" in tab.html
    assert published(out)["1001"]["total"] == "109"
    tab.toggle("Only one case is right")
    row = published(out)["1001"]
    assert (row["status"], row["total"], row["rate"]) == ("needs_attention", "", "")
    assert "(two: 5, one: 3)" in row["notes"]
    assert "Markers disagree about rate" in other.open("/markers").html
    tab.post(do=re.search(r'value="(use:\w+)"', tab.html)[1])
    assert published(out)["1001"]["total"] == "109"


def test_a_changed_answer_is_shown_again_and_a_regrade_keeps_the_rest(graded, tmp_path):
    home = shutil.copytree(graded, tmp_path / "home")
    tab, stale = Tab(home / "out", "one"), Tab(home / "out", "two")
    for student in ("1004", "1006"):
        for question in ("rate", "scaling"):
            tab.answer(student, question).type("4")
    stale.answer("1006")
    write_answers(home / "in" / "1006", "A better answer.")
    regrade(home)
    found = grades(home / "out")
    assert (found["1004"]["total"], found["1006"]["total"]) == ("108", "")
    assert "The answer to rate changed after it was marked." in found["1006"]["notes"]
    assert "changed while it was open" in stale.type("4")
    stale.desk.presence.leave()
    assert next_stop(tab, f"question=rate&after={key_of('1004')}") == "rate 1006"
    assert "A better answer." in tab.answer("1006").html
    tab.post(do="comment", comment="A comment alone confirms nothing.")
    assert tab.row("1006").total is None
    tab.post(do="keep")
    assert published(home / "out")["1006"]["total"] == "108"


def test_held_and_listed_students_are_settled(tab, out):
    def to_settle():
        section = tab.open("/students").html.partition('id="to-settle"')[2].split("</section>")[0]
        return re.findall(r'small">(\d+)', section)

    assert to_settle() == ["1005", "1007"]
    assert "from 0 to 109" in tab.student("1007").decide("override", "700")
    assert "unclear" in tab.decide("extension", "3/5/2027")
    for topic, value in (("override", "70"), ("comment", "Marked by eye."), ("extension", "2")):
        assert tab.decide(topic, value) is None
    tab.student("1005").decide("reviewed", "")
    assert to_settle() == []
    tab.student("1002").decide("correction", "−2")
    for question in ("rate", "scaling"):
        tab.answer("1002", question).type("1")
    found = published(out)
    assert (found["1007"]["total"], found["1007"]["comment"]) == ("70", "Marked by eye.")
    assert float(found["1002"]["total"]) == float(found["1002"]["auto_score"])
    tab.student("1007").decide("override", "")
    assert published(out)["1007"]["status"] == "needs_attention"


def test_adjustments_csv_works_beside_the_page_and_a_slip_there_stops_no_marking(tab, out):
    tab.answer("1001").type("4")
    (out / "adjustments.csv").write_text("student_id,points\n1001,2\n1002,55\n", "utf-8")
    assert "both points in adjustments.csv and marks" in tab.student("1001").html
    assert "exceed the written work" in tab.student("1002").html
    (out / "adjustments.csv").write_text("student_id,points\n1001,two\n", "utf-8")
    assert "adjustments.csv" in tab.answer("1003").html
    assert tab.type("1") is None


def test_hidden_names_appear_on_no_screen(tab):
    screens = ["/", "/students", "/similar", "/similar/1", "/mark?question=rate"]
    for student in ("1001", "1002", "1005"):
        key = key_of(student)
        screens += [f"/mark/rate/{key}", f"/students/{key}", f"/materials/{key}?tab=files"]
    for path in screens:
        html = tab.open(path + "?&"["?" in path] + "names=hidden").html
        assert not re.search(r"Ána|\bBo\b|\bEd\b|学生丙|\b100\d\b", words(html)), path
        assert all("names=hidden" in link for link in links(html)[2:] if "?" in link)


def every_file(tab, student):
    """What the pane shows of each of a student's tabs and files, and all that those link to."""
    waiting, found = [f"/materials/{key_of(student)}"], {}
    while waiting:
        path = waiting.pop()
        if path not in found:
            found[path] = response = tab.get(path)
            assert response.status_code == 200, path
            waiting += links(response.text) if response.mimetype == "text/html" else []
    return list(found.values())


def test_a_report_is_shown_and_is_not_no_answer(tab):
    assert "The answer is in their report." in tab.answer("1002").html
    assert "No written answer" not in tab.html
    pages = [each.data for each in every_file(tab, "1002") if each.mimetype == "image/jpeg"]
    assert len(set(pages)) == 2
    word = words(tab.get(f"/materials/{key_of('1003')}").text)
    assert "学习率过小时收敛很慢。" in word
    assert "(1)/(2m)" in word
    assert "cannot be shown here" in tab.get(f"/materials/{key_of('1007')}").text
    assert '<img src="data:image/png;base64,' in tab.answer("1001").html


@pytest.mark.parametrize("student", ["1003", "1004"])
def test_nothing_that_a_student_wrote_is_served_as_markup(tab, student):
    for response in [*every_file(tab, student), tab.get(f"/mark/rate/{key_of(student)}")]:
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        if response.mimetype == "text/html":
            assert not re.search(r"<script>|<img src=x|<b>x|javascript:", response.text)
        else:
            assert "sandbox" in policy
            assert response.headers["Content-Disposition"].startswith("attachment")


def hang(content):
    time.sleep(30)


def test_a_report_that_hangs_its_reader_costs_only_its_own_preview(graded, monkeypatch):
    report, converter = graded / "in" / "1002" / "report by 1002.pdf", documents.Converter()
    try:
        with monkeypatch.context() as patch, pytest.raises(documents.Unshowable):
            patch.setattr(documents, "MAX_SECONDS", 0.5)
            converter.run(hang, report)
        assert converter.run(documents.pdf_page_sizes, report) == [(595, 842)] * 2
    finally:
        converter.close()


def test_similar_work_is_side_by_side_with_the_shared_parts_marked(tab, out):
    (group,) = json.loads((out / "instructor" / "similar.json").read_bytes())["groups"]
    assert group["students"] == ["1001", "1006"]
    assert "Student Ána · Student Fa" in words(tab.open("/similar").html)
    marked = re.findall("<mark>(.*?)</mark>", tab.open("/similar/1").html)
    assert (
        marked.count("I settled on three hundredths after staring at the curves all evening.") == 2
    )
    assert "Small rates crawl." in tab.html
    assert "Small rates crawl." not in marked


def test_a_copy_of_the_solutions_is_shown_beside_them_without_the_stubs_descriptions(tmp_path):
    write_handin(tmp_path / "in" / "a")
    grade(tmp_path / "in", tmp_path / "out")
    tab = Tab(tmp_path / "out", "one")
    tab.desk.assignment = Course(ROOT).assignment("linear_regression")
    marked = list(map(words, re.findall("(?s)<mark.*?</mark>", tab.open("/similar/1").html)))
    assert marked.count("theta = theta - alpha * gradient") == 4
    assert ">>>" not in words(tab.html)


def test_only_this_browser_may_read_or_change_marks(tab):
    tab.answer("1001").type("4")
    own, undo = tab.origin, f"{tab.root}/undo"
    refused = [
        tab.client.get("/", base_url=own),
        tab.client.get("/wrong/students", base_url=own),
        tab.client.get("/static/page.js", base_url=own),
        tab.client.get(f"{tab.root}/", base_url="http://elsewhere.example:8000"),
        tab.client.get(f"{tab.root}/", base_url=own, headers={"Origin": "http://127.0.0.1:8001"}),
        tab.client.post(undo, base_url=own),
        tab.client.post(undo, base_url=own, headers={"Origin": "null"}),
        tab.client.post(undo, base_url=own, headers={"Origin": "http://elsewhere.example"}),
    ]
    assert [response.status_code for response in refused] == [403] * len(refused)
    assert all(tab.access.secret not in response.text for response in refused)
    assert tab.row("1001").marks == {"rate": 4}
    ticket = f"/{tab.access.ticket}/"
    assert tab.client.get(ticket, base_url=own).location == tab.access.address
    assert tab.client.get(ticket, base_url=own).status_code == 403


def test_an_address_that_leads_nowhere_says_so(tab):
    for path in ("/nowhere", "/mark/rate/nobody", f"/mark/lost/{key_of('1001')}", "/similar/9"):
        typed = {"Accept": "text/html,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"}
        response = tab.client.get(tab.root + path, base_url=tab.origin, headers=typed)
        assert response.status_code == 404
        assert "no longer in these results" in words(response.text)


def test_a_laptop_with_no_course_marks_and_its_file_is_merged(tab, out, tmp_path):
    away = Tab(shutil.copytree(out, tmp_path / "laptop"), "two")
    away.answer("1001").post(f"{away.path}/item", item_text="Neat", item_points="+2")
    content = away.get("/markers/download").data

    def merge(data):
        return tab.open("/markers").post("/markers/merge", file=(io.BytesIO(data), "x.jsonl"))

    assert "not a marker's file" in merge(b"student_id,points\n1001,5\n")
    assert "not a marker's file" in merge(content[:-20])
    assert tab.row("1001").marks == {}
    assert merge(content) is merge(content) is None
    assert tab.row("1001").marks == {"rate": 2}
    assert len(list((out / "marks").iterdir())) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_stopping_the_command_brings_grades_csv_up_to_date(out):
    with serving(out, "--marker", "one") as (process, address):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            assert b"Linear regression" in page.read()
        Tab(out, "two").student("1007").decide("override", "70")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert grades(out)["1007"]["total"] == "70"


def test_the_command_names_what_stops_it(out, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, cause in (
            ([tmp_path], "holds no results"),
            ([out, "--port", port], "in use"),
        ):
            done = run_autograder("mark", *arguments, "--no-browser")
            assert done.returncode == 2
            assert cause in done.stderr
