"""Steps with their choices made, joined into one function in NumPy and one in JAX."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

from jaxcourse.drills import library
from jaxcourse.drills.library import Input, Step, Words

_HOLE = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
_MOST_REPORTS = 2
_NAMES = {"merge": "daily_{}", "adjust": "adjusted_{}"}


def _moves_what_is_only_on_paper(steps: Sequence[Step]) -> bool:
    """A day that counts only in part still fills the whole truck."""
    return any((a.concerns, b.concerns) == ("books", "goods") for a, b in combinations(steps, 2))


def can_be_joined(steps: Sequence[Step]) -> bool:
    """Whether each takes what the one before leaves, and no two are about the same thing."""
    kind = steps[0].takes[0]
    if kind not in library.inputs("outputs") or any(s.stage == "first" for s in steps[1:]):
        return False
    for step in steps:
        if kind not in step.takes:
            return False
        kind = step.kind or kind
    if _moves_what_is_only_on_paper(steps):
        return False
    subjects = [subject for step in steps for subject in step.about]
    reports = sum(step.stage == "report" for step in steps)
    # A selection has no static shape, so something must be made of it.
    has_a_result = reports or kind != "picked"
    return bool(has_a_result) and reports <= _MOST_REPORTS and len(set(subjects)) == len(subjects)


def _names(code: str, context: type[ast.expr_context]) -> list[str]:
    found = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    ordered = sorted(found, key=lambda node: (node.lineno, node.col_offset))
    return [node.id for node in ordered if isinstance(node.ctx, context)]


@dataclass(frozen=True)
class Part:
    """A step in a program. `chosen` has a position in each of its lists; `x` names its array."""

    step: Step
    chosen: Mapping[str, int]
    x: str

    def fill(self, template: str) -> str:
        def value(hole: re.Match[str]) -> str:
            if hole[1] == "x":
                return self.x
            option = self.step.choose[hole[1]][self.chosen[hole[1]]]
            return self.fill(str(option[hole[2]] if hole[2] else option))

        return _HOLE.sub(value, template)

    def words(self, words: Words, lang: str) -> str:
        """A float in the code is a plain number of tonnes in a sentence."""
        return re.sub(r"(?<=\d)\.0(?= t\b|톤)", "", self.fill(words[lang]))

    def code(self, language: str, slip: str = "") -> str:
        """In "numpy" or "jax". With a `slip`, as one who made that mistake would have it."""
        code = self.fill(getattr(self.step, language)).strip("\n")
        change = self.step.slips.get(slip, {}).get(language)
        return code.replace(*map(self.fill, change)) if change else code  # type: ignore[arg-type]

    @property
    def gives(self) -> list[str]:
        return list(map(self.fill, self.step.gives))

    @property
    def slips(self) -> list[str]:
        """Those that can be made in this form of the step."""
        return [name for name in self.step.slips if self.code("jax", name) != self.code("jax")]

    @property
    def numbers(self) -> list[str]:
        """The choices that change a number in its code."""

        def changes_a_number(name: str) -> bool:
            other = replace(self, chosen={**self.chosen, name: self.chosen[name] - 1})
            one, two = self.code("numpy"), other.code("numpy")
            return one != two and len({re.sub(r"-?[\d.]+", "", code) for code in (one, two)}) == 1

        return list(filter(changes_a_number, self.chosen))


@dataclass(frozen=True)
class Program:
    scene: str
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, scene: str, choices: Iterable[tuple[Step, Mapping[str, int]]]) -> "Program":
        parts, x = [], scene
        for step, chosen in choices:
            parts.append(Part(step, chosen, x))
            x = parts[-1].gives[0] if step.stage == "derive" and step.gives else x
        return cls(scene, tuple(parts))

    @property
    def results(self) -> list[str]:
        reported = [name for p in self.parts if p.step.stage == "report" for name in p.gives]
        return reported or self.parts[-1].gives or [self.scene]

    @property
    def name(self) -> str:
        first, *others = self.results
        if first != self.scene:
            last = self.parts[-1]
            # A report on the stock is named after the stock. A selection's name would be too long.
            subject = self.scene if "picked" in last.step.takes else last.x
            return f"{subject}_{'summary' if others else first.removeprefix('n_')}"
        return _NAMES.get(self.parts[-1].step.stage, "corrected_{}").format(self.scene)

    @cached_property
    def parameters(self) -> dict[str, Input]:
        """The main array, what else the steps read, and last what is static."""
        first, known = self.parts[0].step, library.inputs()
        main = replace(library.inputs("outputs")[first.takes[0]], gap=first.gap)
        read = (name for part in self.parts for name in _names(part.code("numpy"), ast.Load))
        others = sorted(filter(known.__contains__, read), key=lambda n: bool(known[n].static))
        return {self.scene: main} | {name: known[name] for name in others}

    @property
    def has_clear_names(self) -> bool:
        """No step writes over what an earlier one gave, in either language."""
        taken: set[str] = set()
        for part in self.parts:
            codes = (part.code(language) for language in ("numpy", "jax"))
            if taken.intersection(name for code in codes for name in _names(code, ast.Store)):
                return False
            taken.update(part.gives)
        return True

    def header(self, name: str) -> str:
        traced = [each for each, given in self.parameters.items() if not given.static]
        static = [each for each in self.parameters if each not in traced]
        return f"def {name}({', '.join([*traced, *['*'] * bool(static), *static])}):"

    def blocks(self, language: str = "numpy") -> list[str]:
        return [part.code(language) for part in self.parts]

    def function(self, name: str, blocks: Iterable[str], results: Sequence[str] = ()) -> str:
        body = "\n\n".join(blocks) + f"\nreturn {', '.join(results or self.results)}"
        return f"{self.header(name)}\n{textwrap.indent(body, '    ')}"

    @cached_property
    def source(self) -> str:
        return self.function(self.name, self.blocks())

    def passed_on(self) -> Iterator[tuple[int, str]]:
        """The position of each step whose result the next one takes, and that result's name."""
        for position, (part, following) in enumerate(pairwise(self.parts)):
            if part.step.stage != "report":
                yield position, following.x

    def starter(self, name: str) -> str:
        return f"{self.header(name)}\n    raise NotImplementedError"

    def solution(self, name: str) -> str:
        return self.function(name, self.blocks("jax"))

    def slipped(self, language: str, name: str) -> Iterator[tuple[str, str]]:
        """Each slip that a step describes in this language, and the function with it made."""
        for part in self.parts:
            for slip in (each for each in part.slips if language in part.step.slips[each]):
                blocks = (each.code(language, slip * (each is part)) for each in self.parts)
                yield slip, self.function(name, blocks)

    @property
    def rules(self) -> list[str]:
        """What the check asks for besides the values."""
        topics = {part.step.topic for part in self.parts}
        nodes: list[Any] = list(ast.walk(ast.parse(self.source)))
        loops = any(isinstance(node, ast.For | ast.While) for node in nodes)
        rules = ["branch"] * ("07_cond" in topics) + ["not-unrolled"] * loops
        rules += ["promises"] * ("03_scatter_gather" in topics)
        rules += dict.fromkeys(rule for part in self.parts for rule in part.step.rules)
        # A right port of a loop may be a `while_loop`, which `grad` cannot pass through.
        return [rule for rule in rules if rule != "gradient" or "08_loops" not in topics]
