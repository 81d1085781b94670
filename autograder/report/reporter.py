"""Builds the reports of `grade --reports`, which go to the students."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.protocol.errors import GraderFault
from autograder.report.build import Report, compose_report
from autograder.report.choices import Author
from autograder.report.figure_cache import FigureCache


class Reporter:
    """Every error passes through `scrub`, whether it is shown in a report or in place of one."""

    def __init__(self, marker: Marker, scrub: Callable[[str], str], shared: Path | None) -> None:
        self._marker, self._assignment = marker, marker.assignment
        self._scrub = scrub
        self._cache = FigureCache(shared / ".figures" if shared else None)

    def report(self, work: Path, student_id: str, name: str) -> Report:
        try:
            with self._marker.open(work) as functions:
                report = compose_report(
                    self._assignment,
                    functions,
                    work,
                    Author(id=student_id, name=name),
                    forgiving=True,
                    scrub=self._scrub,
                    cache=self._cache,
                )
        except GraderFault as fault:
            raise GraderFault(self._scrub(str(fault))) from fault
        except UserError as error:
            raise UserError(self._scrub(str(error))) from error
        except Exception as error:
            raise GraderFault(self._scrub(repr(error))) from error
        return replace(report, pdf_problem=report.pdf_problem and self._scrub(report.pdf_problem))
