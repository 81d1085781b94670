"""Makes the README's pictures from the product's own output. Needs chromium and pdftoppm."""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from autograder.feedback.terminal import render
from autograder.marking.scorecard import Scorecard

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples" / "handins"
REPORT_PAGE = 4


def autograder(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "autograder", *map(str, arguments)], check=False)


def photograph(page: Path, name: str, width: int, height: int) -> None:
    options = ["--headless", "--hide-scrollbars", "--disable-background-networking"]
    options += [f"--window-size={width},{height}", f"--screenshot={HERE / name}"]
    options += ["--no-sandbox"] if os.geteuid() == 0 else []
    subprocess.run(["chromium", *options, page.as_uri()], check=True, capture_output=True)


def main(scratch: Path) -> None:
    autograder("check", EXAMPLES / "05_wrong_update", "--json", scratch / "check.json")
    card = msgspec.json.decode((scratch / "check.json").read_bytes(), type=Scorecard)
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.from_ansi(f"$ autograder check\n{render(card, colour=True)}"))
    console.save_html(str(scratch / "check.html"), theme=MONOKAI)
    photograph(scratch / "check.html", "check.png", 920, 440)

    autograder("grade", EXAMPLES, "--out", scratch / "results")
    # The page names the course's folder, and a published picture should not show this machine's.
    index = scratch / "results" / "index.html"
    index.write_text(index.read_text("utf-8").replace(str(HERE.parents[1]), "my-course"), "utf-8")
    photograph(index, "class.png", 1100, 1030)

    autograder("report", EXAMPLES / "01_right", "--out", scratch / "report")
    page = ["-f", str(REPORT_PAGE), "-singlefile", "-r", "90", "-png"]
    subprocess.run(["pdftoppm", *page, scratch / "report/report.pdf", HERE / "report"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
