"""Random choices that are the same on every machine, and in every version of Python and NumPy."""

import json
import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """All comes from `random()`, the one method whose sequence Python promises to keep."""

    def __init__(self, *seed: str | int) -> None:
        self._next = random.Random(json.dumps(seed)).random

    def chance(self, probability: float) -> bool:
        return self._next() < probability

    def below(self, count: int) -> int:
        return int(self._next() * count)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return sorted(options, key=lambda _: self._next())
