"""What the tests of reports share."""

TINY_EXPERIMENTS = "from . import figures\ndef run(lab):\n    return {}\n"
TINY_WORDING = """#import "/lab.typ": *
#show: report.with(title: "Tiny")
= #tr[Aims][实验目的]
#discussion()
"""


def shrink_report(course):
    """Give the course a report with no experiments, for a test that does not read them."""
    folder = course / "report_template" / "linear_regression"
    texts = {"experiments.py": TINY_EXPERIMENTS, "figures.py": "", "report.typ": TINY_WORDING}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    (course / "assignments" / "linear_regression" / "report.toml").unlink()
    return folder
