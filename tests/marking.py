"""What the tests of `mark` share. Every student, answer and report here is made up."""

import base64
import io
import json
import re
import shutil
import struct
import zipfile
import zlib
from contextlib import contextmanager
from html import unescape
from html.parser import HTMLParser

from grading import EXAMPLES, grade, grades, running
from support import ROOT

from autograder.gradebook.results import open_results
from autograder.marking_page.app import Access, create_app
from autograder.marking_page.desk import Desk, key_of
from autograder.marking_page.documents import Converter

MARKUP = "<b>x</b><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
QUESTIONS = """
[[questions]]
id = "rate"
text = "What happens when the learning rate is too small, and when it is too large?"
points = 5
rubric = [
    { text = "Both cases are right", points = 5 },
    { text = "Only one case is right", points = 3 },
    { text = "No evidence from the plots", points = -1 },
]

[[questions]]
id = "scaling"
text = "Why does normalising the features help gradient descent?"
points = 4
"""
ROSTER = """id,name,section,group
1001,Student Ána,A,
1002,Student Bo,A,
1003,学生丙,A,
1004,Student Di,B,pair
1005,Student Ed,B,pair
1006,Student Fa,B,
1007,Student Gu,B,
1008,Student Ha,B,
"""
SHARED_ANSWER = (
    "Each step overshoots the valley like a marble thrown too hard at a salad bowl. "
    "My kettle boiled twice before the smallest rate had finished its run. "
    "I settled on three hundredths after staring at the curves all evening."
)


def make_course(folder, questions=QUESTIONS):
    for name in ("assignments", "solutions", "data"):
        ignored = shutil.ignore_patterns("__pycache__", "regression_in_practice")
        shutil.copytree(ROOT / name, folder / name, ignore=ignored)
    set_questions(folder, questions)
    return folder


def set_questions(course, questions):
    path = course / "assignments" / "linear_regression" / "assignment.toml"
    path.write_text(path.read_text("utf-8").split("[[questions]]")[0] + questions, "utf-8")


def png(width=240, height=120):
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(
        b"\0" + bytes(40 if abs(y - x * height // width) < 2 else 235 for x in range(width))
        for y in range(height)
    )
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def pdf(*pages):
    """A PDF with a line of text on each page, which asks to run a script when it is opened."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /OpenAction << /S /JavaScript /JS (app.alert(1)) >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
    ]
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for number, text in enumerate(pages):
        stream = f"BT /F 18 Tf 60 760 Td ({text}) Tj ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} "
            f"/Contents {4 + 2 * number} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF\n".encode()


def docx(text):
    """A Word file with this text, an equation, and a link that would run a script."""
    schemas = "http://schemas.openxmlformats.org"
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    document = (
        f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main" '
        f'xmlns:m="{schemas}/officeDocument/2006/math" '
        f'xmlns:r="{schemas}/officeDocument/2006/relationships"><w:body>'
        f"<w:p><w:r><w:t>{escaped}</w:t></w:r></w:p>"
        "<w:p><m:oMathPara><m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
        "<m:den><m:r><m:t>2m</m:t></m:r></m:den></m:f></m:oMath></m:oMathPara></w:p>"
        '<w:p><w:hyperlink r:id="link"><w:r><w:t>A link</w:t></w:r></w:hyperlink></w:p>'
        "</w:body></w:document>"
    )
    relations = (
        f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="link" '
        f'Type="{schemas}/officeDocument/2006/relationships/hyperlink" '
        'Target="javascript:alert(1)" TargetMode="External"/></Relationships>'
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("word/document.xml", document)
        archive.writestr("word/_rels/document.xml.rels", relations)
    return content.getvalue()


def write_answers(work, rate, scaling="The contours become rounder."):
    (work / "answers.md").write_text(f"## rate\n{rate}\n\n## scaling\n{scaling}\n", "utf-8")


def write_handins(folder):
    """1004 hands in for a group of two, 1007 has no code, and 1008 hands in nothing."""
    examples = {
        "1001": "01_right",
        "1002": "05_wrong_update",
        "1003": "03_right_notebook",
        "1004": "04_right_loops",
        "1006": "02_right_matrix",
    }
    for student, example in examples.items():
        shutil.copytree(EXAMPLES / example, folder / student)
    write_answers(folder / "1001", f"{SHARED_ANSWER}\n\n![cost](cost.png)\n\nAna, 1001")
    (folder / "1001" / "cost.png").write_bytes(png())
    (folder / "1002" / "report by 1002.pdf").write_bytes(pdf("Too small is slow.", "Page two"))
    (folder / "1003" / "实验报告.docx").write_bytes(docx(f"学习率过小时收敛很慢。{MARKUP}"))
    (notebook,) = (folder / "1003").glob("*.ipynb")
    stored = json.loads(notebook.read_bytes())
    shown = {"image/png": base64.b64encode(png()).decode(), "text/html": MARKUP}
    outputs = [{"output_type": "display_data", "data": shown}, {"text": [MARKUP]}]
    stored["cells"].append({"cell_type": "code", "source": "", "outputs": outputs})
    notebook.write_text(json.dumps(stored), "utf-8")
    write_answers(folder / "1004", f"It diverges. {MARKUP}")
    script = f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{MARKUP[8:45]}</svg>"
    (folder / "1004" / "plot.svg").write_text(script, "utf-8")
    (folder / "1004" / "page.html").write_text(MARKUP, "utf-8")
    write_answers(folder / "1006", f"Small rates crawl. {SHARED_ANSWER}")
    (folder / "1007").mkdir()
    (folder / "1007" / "notes.txt").write_text("I uploaded the wrong file.", "utf-8")
    (folder / "1007" / "damaged.pdf").write_bytes(b"%PDF-1.4 and no more")


def make_class(home):
    """A course, its hand-ins and their results, in home/course, home/in and home/out."""
    make_course(home / "course")
    write_handins(home / "in")
    (home / "roster.csv").write_text(ROSTER, "utf-8")
    regrade(home)
    return home


def regrade(home):
    options = ("--course", home / "course", "--roster", home / "roster.csv", "--jobs", 1)
    return grade(home / "in", home / "out", *options)


@contextmanager
def serving(results, *options):
    """The command, and the address that it prints."""
    with running("-m", "autograder", "mark", results, "--no-browser", *options) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        assert lines[1].startswith("http://127.0.0.1:"), lines
        yield process, lines[1].strip()


class Forms(HTMLParser):
    """The fields of a screen's forms, by each form's address."""

    def __init__(self, html):
        super().__init__()
        self.fields, self._action, self._by_id, self._textarea = {}, None, {}, None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "form":
            self._action = self._by_id[attributes.get("id")] = attributes.get("action")
            self.fields.setdefault(self._action, {})
        elif tag in ("input", "textarea") and "name" in attributes:
            action = self._by_id[attributes["form"]] if "form" in attributes else self._action
            values = self.fields[action].setdefault(attributes["name"], [])
            values.append(attributes.get("value", ""))
            self._textarea = values if tag == "textarea" else None

    def handle_data(self, data):
        if self._textarea:
            self._textarea[-1] += data

    def handle_endtag(self, tag):
        self._textarea = None


class Tab:
    """A marker's browser, played in this process: it posts the forms of the screen it last got."""

    def __init__(self, results, marker, converter=None):
        self.desk, self.access = Desk(results, marker, None), Access(8000)
        self.client = create_app(self.desk, self.access, converter or Converter()).test_client()
        self.root, self.origin = f"/{self.access.secret}", "http://127.0.0.1:8000"

    def get(self, path):
        return self.client.get(self.root + path, base_url=self.origin, follow_redirects=True)

    def open(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        self.path, self.html = path, response.text
        return self

    def answer(self, student, question="rate"):
        return self.open(f"/mark/{question}/{key_of(student)}")

    def student(self, student):
        return self.open(f"/students/{key_of(student)}")

    def post(self, path=None, **fields):
        """Returns the refusal, or None once the screen has been drawn again."""
        action = self.root + (path or self.path)
        data = Forms(self.html).fields.get(action, {}) | fields
        headers = {"Origin": self.origin}
        response = self.client.post(action, data=data, base_url=self.origin, headers=headers)
        if response.status_code != 200:
            return response.json["problem"]
        self.open(self.path)
        return None

    def item(self, text, question="rate"):
        self.desk.refresh()
        return next(i.id for i in self.desk.entries.rubrics[question].values() if i.text == text)

    def toggle(self, text, question="rate"):
        return self.post(do=f"item:{self.item(text, question)}")

    def type(self, points):
        return self.post(do="points", points=points)

    def decide(self, topic, value):
        return self.post(f"{self.path}/{topic}", value=value)

    def row(self, student):
        self.desk.refresh()
        return self.desk.rows[student]


def published(out):
    with open_results(out):
        return grades(out)


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())
