"""The reply to a plan's request: what came of each order, as data that can cross processes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.trees import Layout

# An exported program in this process, or its serialised text on the way to a worker.
Program = Any


@dataclass(frozen=True)
class Outcome:
    """What came of one order: a fault, or else a program or facts.

    A `clue` is something suspect in the code, used only to explain a wrong result.
    """

    fault: Fault | None = None
    program: Program = None
    layout: Layout = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    clue: Fault | None = None

    def to_data(self, encode: Callable[[Program], str]) -> dict[str, Any]:
        return {
            "fault": self.fault and self.fault.to_data(),
            "program": self.program and encode(self.program),
            "layout": self.layout,
            "facts": self.facts,
            "clue": self.clue and self.clue.to_data(),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Outcome":
        fault, clue = (Fault.from_data(data[k]) if data[k] else None for k in ("fault", "clue"))
        return cls(fault, data["program"], data["layout"], data["facts"], clue)


@dataclass(frozen=True)
class Reply:
    """One entry for each order, unless a fault stopped them all."""

    orders: Sequence[Outcome] = ()
    fault: Fault | None = None
    untouched: bool = False

    def to_data(self, encode: Callable[[Program], str]) -> dict[str, Any]:
        return {
            "orders": [order.to_data(encode) for order in self.orders],
            "fault": self.fault and self.fault.to_data(),
            "untouched": self.untouched,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Reply":
        orders = [Outcome.from_data(order) for order in data["orders"]]
        fault = Fault.from_data(data["fault"]) if data["fault"] else None
        return cls(orders, fault, bool(data["untouched"]))
