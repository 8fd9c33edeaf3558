"""JUnit XML: a suite for each file, and a case for each exercise."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from jaxcourse.classroom.credits import Credit

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(credits: Sequence[Credit]) -> str:
    root = Element("testsuites")
    for credit in credits:
        file, student = credit.file, " + ".join(credit.owner.students)
        suite = SubElement(root, "testsuite", name=file.source)
        if file.status != "graded":
            case = SubElement(suite, "testcase", classname=student, name="read")
            SubElement(case, "error", message=file.message)
        for exercise in file.exercises if file.status == "graded" else ():
            case = SubElement(suite, "testcase", classname=student, name=exercise.name)
            if exercise.cause:
                SubElement(case, "failure", message=exercise.cause).text = exercise.message
    for parent in [root, *root]:
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            parent.set(count, str(len(parent.findall(f".//{tag}"))))
    indent(root)
    return _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
