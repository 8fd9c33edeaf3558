"""A number gives the same drill everywhere and for ever, and that drill can be solved."""

import hashlib
from itertools import islice

import pytest
from drilling import Proof, with_every_step
from jaxcourse.drills import drawing, library

# A released version's digests never change. New steps go into a new version.
DIGESTS = {1: "13b9b3b7fe10938b"}


@pytest.mark.parametrize("version", range(1, library.newest_version() + 1))
def test_a_version_keeps_its_drills(version):
    programs = []
    for topic in sorted(
        {step.topic for step in library.steps() if step.since <= version} | {"mixed"}
    ):
        programs += [drawing.for_practice(topic, 1, n, version) for n in range(1, 25)]
        for level in (2, 3):
            programs += [drawing.for_practice(topic, level, n, version) for n in range(1, 15)]
            programs += islice(drawing.for_a_student(topic, level, version, "hw", "1001"), 4)
    everything = "\n".join(each.source for each in programs)
    assert hashlib.sha256(everything.encode()).hexdigest()[:16] == DIGESTS[version]


@pytest.mark.parametrize("topic", library.chapters())
@pytest.mark.long
def test_every_step_is_solved_by_its_own_port(topic):
    for program in with_every_step(topic):
        assert Proof(program).run("solution").faults == []
