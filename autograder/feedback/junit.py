"""A scorecard as JUnit XML, one test case for each check."""

from xml.etree import ElementTree

from autograder.feedback.terminal import details
from autograder.feedback.wording import failure_name
from autograder.marking.scorecard import Scorecard


def junit_xml(scorecard: Scorecard) -> str:
    card = scorecard.for_student()
    root = ElementTree.Element("testsuites", name=card.assignment)
    for exercise in card.exercises:
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=exercise.name,
            tests=str(len(exercise.checks)),
            failures=str(sum(not check.passed for check in exercise.checks)),
        )
        for check in exercise.checks:
            case = ElementTree.SubElement(
                suite, "testcase", classname=exercise.name, name=check.name
            )
            if check.failure:
                kind = failure_name(check.failure.kind)
                failure = ElementTree.SubElement(case, "failure", message=kind)
                failure.text = "\n".join(details(exercise, check))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
