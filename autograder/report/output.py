"""Write a report's files without replacing anything that a person made or edited."""

from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.written import Ledger
from autograder.wording import _

LEDGER = "figures/.written"
DOCUMENTS = ("report.pdf", "report.html", "report.json")


def written_before(out: Path) -> set[Path]:
    """The files in `out` that are still as an earlier report left them."""
    if not (out / LEDGER).is_file():
        return set()
    candidates = [*(out / name for name in DOCUMENTS), *out.glob("figures/*.svg")]
    return set(filter(Ledger(out / LEDGER).wrote, candidates))


def refuse_to_replace(out: Path, names: list[str]) -> None:
    for folder in (out, out / "figures"):
        if folder.exists() and not folder.is_dir():
            raise UserError(_("{path} is a file, not a folder. Choose another --out.", path=folder))
    ours = written_before(out)
    for path in (out / name for name in names):
        if path.exists() and path not in ours:
            raise UserError(
                _(
                    "{path} was not written by `autograder report`, or has been edited. "
                    "Move it away, or choose another --out.",
                    path=path,
                )
            )


def write_report(out: Path, files: dict[str, bytes]) -> None:
    """Write `files`, and remove what is left of the last report, which would now be stale."""
    refuse_to_replace(out, list(files))
    paths = {out / name: content for name, content in files.items()}
    for path in written_before(out).difference(paths):
        path.unlink()
    Ledger(out / LEDGER).write(paths, forget_others=True)
