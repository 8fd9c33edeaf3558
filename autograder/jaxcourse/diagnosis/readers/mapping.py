"""Which argument `vmap` could not map, and why."""

from collections.abc import Iterator, Sequence
from typing import Any

from jaxcourse.diagnosis import kinds, wording
from jaxcourse.diagnosis.diagnosis import Diagnosis
from jaxcourse.diagnosis.scene import Call, Part, Scene, Site, listed
from jaxcourse.diagnosis.transformed import transformation_of

_FOUND = Diagnosis("vmap-axes")


def _arrays(value: Any) -> Iterator[Any]:
    yield from [value] if kinds.is_numeric(value) else ()
    for child in kinds.children(value):
        yield from _arrays(child)


def _with_axes(site: Site, call: Call, axes: Sequence[Any]) -> str:
    """The line that makes the mapped function, with these `in_axes`."""
    made = site.call_at(site.origin(call.callee))
    if not (made and made.name == "vmap"):
        return ""
    if given := made.bound.get("in_axes"):
        return site.mended({given.node: repr(tuple(axes))})
    written = made.written([*(part.text for part in made.args), f"in_axes={tuple(axes)}"])
    return site.mended({made.node: written})


def _is_records(value: Any) -> bool:
    items = value if type(value) is list else []
    forms = {type(item) for item in items}
    return len(items) > 1 and len(forms) == 1 and isinstance(items[0], dict | tuple)


def _lacking_the_axis(site: Site, call: Call, axes: Sequence[Any]) -> Diagnosis | None:
    def lacks(part: Part, axis: Any) -> bool:
        ranks = [len(kinds.shape_of(array)) for array in _arrays(part.value)]
        return type(axis) is int and any(not -rank <= axis < rank for rank in ranks)

    for part in call.keywords.values():
        if lacks(part, 0):
            return _FOUND.advising("keyword-is-mapped", part=part)
    lacking = [
        (part, axis) for part, axis in zip(call.args, axes, strict=True) if lacks(part, axis)
    ]
    if not lacking:
        return None
    part, axis = lacking[0]
    if type(part.value) is list and all(map(kinds.is_scalar, part.value)):
        mended = site.mended({part.node: f"{site.module('jax.numpy')}.array({part.text})"})
        return Diagnosis("list-instead-of-array", mended=mended).advising(
            "list-is-a-tree", part=part
        )
    if _is_records(part.value) and len(lacking) == len(call.args):
        return _FOUND.advising("records", part=part)
    if kinds.is_key(part.value):
        return _FOUND.advising("one-key", part=part)
    if kinds.shape_of(part.value):
        return _FOUND.saying("no-such-axis", part=part, axis=axis)
    shared = [None if lacks(*pair) else pair[1] for pair in zip(call.args, axes, strict=True)]
    if all(axis is None for axis in shared):
        return _FOUND.advising("nothing-to-map", part=part)
    found = _FOUND.saying("scalar-is-mapped", parts=listed(part for part, _ in lacking))
    return found.mending(_with_axes(site, call, shared) if _is_consistent(call, shared) else "")


def _lengths(call: Call, axes: Sequence[Any]) -> Diagnosis:
    mapped = [*zip(call.args, axes, strict=True), *((part, 0) for part in call.keywords.values())]
    lengths = []
    for part, axis in mapped:
        sizes = [array.shape[axis] for array in _arrays(part.value)] if type(axis) is int else []
        lengths += [f"{part} → {', '.join(map(str, dict.fromkeys(sizes)))}"] if sizes else []
    found = _FOUND.saying("lengths", lengths=listed(lengths)) if lengths else _FOUND
    if call.keywords:
        return found.advising("keyword-is-mapped", part=listed(call.keywords.values()))
    lists = [part for part, axis in mapped if axis is not None and type(part.value) is list]
    if lists and _is_records(lists[0].value) and len(mapped) == 1:
        return found.advising("records", part=lists[0])
    return found.advising("list-is-a-tree", part=lists[0]) if lists else found


def _is_consistent(call: Call, axes: Sequence[Any]) -> bool:
    pairs = [(p, axis) for p, axis in zip(call.args, axes, strict=True) if type(axis) is int]
    shapes = [(kinds.shape_of(a), axis) for part, axis in pairs for a in _arrays(part.value)]
    lengths = {shape[axis] if -len(shape) <= axis < len(shape) else None for shape, axis in shapes}
    return len(lengths) == 1 and None not in lengths


def _in_a_call(scene: Scene, site: Site, call: Call, options: dict[str, Any]) -> Diagnosis | None:
    in_axes = options["in_axes"]
    is_misplaced = options["out_axes"] != 0 and scene.says(r"ValueError: axis \d+ is out of bounds")
    if is_misplaced or scene.says(r"\w+: (at )?vmap out_axes"):
        return _FOUND.advising("out-axes")
    if not scene.says(wording.OWN["vmap-axes"]):
        return None
    is_each = isinstance(in_axes, tuple | list)
    axes = list(in_axes) if is_each else [in_axes] * len(call.args)
    if len(axes) != len(call.args):
        found = _FOUND.saying("axes-count", axes=tuple(axes), count=len(axes), given=len(call.args))
        by_name = listed(f"`{name}`" for name in call.keywords)
        return found.advising("keyword-is-mapped", part=by_name) if by_name else found
    if "tree prefix" in scene.text:
        return _FOUND.advising("axes-structure", axes=in_axes)
    if "non-None" in scene.text:
        return _FOUND.saying("all-shared")
    # Of nested maps, it may be an inner one that failed.
    if transformation_of(options["fun"]) and _is_consistent(call, axes):
        return _FOUND.advising("inner-vmap")
    return _lacking_the_axis(site, call, axes) or _lengths(call, axes)


def read(scene: Scene) -> Diagnosis | None:
    site = scene.here
    if site is None:
        lists = [read.value for read in scene.operation.reads if type(read.value) is list]
        numbers = any(each and all(map(kinds.is_scalar, each)) for each in lists)
        is_scalar = scene.says(r"ValueError: vmap was requested .* but is only 0")
        return Diagnosis("list-instead-of-array") if is_scalar and numbers else None
    if not (call := site.call):
        return None
    made = transformation_of(call.callee.value)
    if made and made.name == "vmap":
        return _in_a_call(scene, site, call, made.options)
    return None


def list_as_a_batch(scene: Scene) -> Diagnosis | None:
    """The function got a list of slices, where it expected one item of the list."""
    if not (scene.here and any(type(part.value) is list for part in scene.here.operands)):
        return None
    for site, call in scene.under("vmap")[:1]:
        for part in call.args:
            items = part.value if type(part.value) is list else []
            if (
                items
                and all(map(kinds.is_array, items))
                and len({*map(kinds.shape_of, items)}) == 1
            ):
                mended = site.mended({part.node: f"{site.module('jax.numpy')}.stack({part.text})"})
                found = Diagnosis("list-instead-of-array", mended=mended, line=site.line)
                return found.advising("list-is-a-tree", part=part)
    return None
