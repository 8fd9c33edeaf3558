"""Decides which cause, if any, an exception has: from the learner's code first, then its text."""

from dataclasses import replace

from jaxcourse.diagnosis import wording
from jaxcourse.diagnosis.diagnosis import Diagnosis
from jaxcourse.diagnosis.readers import (
    arguments,
    brackets,
    containers,
    functions,
    habits,
    keys,
    loops,
    mapping,
    methods,
    names,
    operands,
    options,
    shapes,
    slices,
    traced,
    updates,
)
from jaxcourse.diagnosis.scene import Scene
from jaxcourse.diagnosis.suspects import suspect


def _by_wording(scene: Scene) -> Diagnosis | None:
    cause = wording.cause_of(scene.text, scene.involves_jax)
    return Diagnosis(cause) if cause else None


def _by_decisive_wording(scene: Scene) -> Diagnosis | None:
    found = _by_wording(scene)
    return found if found and found.cause in wording.DECISIVE else None


# A slip is read before the symptoms that it may have: a wrong call can raise almost anything.
_READERS = (
    _by_decisive_wording,
    brackets.read,
    functions.called_too_soon,
    updates.read,
    containers.frozen,
    keys.read,
    names.read,
    methods.read,
    arguments.applied_too_soon,
    mapping.read,
    arguments.options,
    arguments.against_the_signature,
    functions.value_for_a_function,
    functions.parameters_that_do_not_fit,
    loops.inputs,
    loops.body,
    slices.read,
    containers.differing_trees,
    containers.unpacked,
    containers.used_as_an_array,
    traced.read,
    shapes.missing_axis,
    shapes.parts_of_other_ranks,
    operands.float_array_as_a_count,
    _by_wording,
    containers.unexpected_leaf,
    arguments.refused,
)
_DETAILS = (shapes.DETAILS, operands.DETAILS, habits.DETAILS)
_ABOUT_AXES = ("wrong-axis", "matmul-mismatch", "broadcast-mismatch", "reshape-mismatch")


def _detailed(found: Diagnosis, scene: Scene) -> Diagnosis:
    """For a cause that came with no evidence of its own."""
    found = replace(
        found, subject=found.subject or suspect(found.cause, scene.text, scene.operation)
    )
    if found.details or found.mended:
        return found
    for table in _DETAILS:
        if scene.here and found.cause in table:
            found = table[found.cause](found, scene.here)
    return options.detailed(shapes.from_the_message(found, scene), scene)


def recognise(error: BaseException) -> Diagnosis | None:
    scene = Scene(error)
    found = next(filter(None, (read(scene) for read in _READERS)), None)
    if found is None:
        return None
    if found.cause == "list-instead-of-array" and not found.details:
        found = mapping.list_as_a_batch(scene) or found
    found = _detailed(found, scene)
    if found.cause in _ABOUT_AXES and scene.under("vmap"):
        return found.saying("inside-vmap")
    return found
