"""The corpus's placement cases, read with the reference reader so that the peers share no code with Lipari."""

import csv
import importlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHARED = Path(os.environ["LIPARI_SHARED"])
PLACEMENT = SHARED / "corpus" / "placement"
sys.path.append(str(SHARED / "reference"))
reference = importlib.import_module("aeolus")

# A node of the reference reader's tree: an operator, then operands whose types depend on it.
Node = tuple[Any, ...]


@dataclass(frozen=True)
class Case:
    name: str
    universe: Path
    machines: Path
    spec: Path
    repositories: tuple[str, ...]
    cost: int
    proved: bool

    def flags(self) -> list[str]:
        files = [f"--universe={self.universe}", f"--configuration={self.machines}", f"--spec={self.spec}"]
        return files + [f"--repository={r}" for r in self.repositories]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def read_cases() -> dict[str, Case]:
    return {
        row["case"]: Case(
            row["case"],
            PLACEMENT / row["universe"],
            PLACEMENT / row["machines"],
            PLACEMENT / row["spec"],
            () if row["repository"] == "-" else (row["repository"].replace("=", f"={PLACEMENT}/", 1),),
            int(row["cost"]),
            row["cost_from"] != "best-known",
        )
        for row in read_table(PLACEMENT / "cases.tsv")
    }


@dataclass(frozen=True)
class Component:
    uses: tuple[int, ...]
    provides: dict[str, int]
    requires: dict[str, int]
    conflicts: list[str]


@dataclass(frozen=True)
class Offer:
    cost: int
    room: tuple[int, ...]
    stock: int

    def fits(self, load: tuple[int, ...]) -> bool:
        return all(used <= room for used, room in zip(load, self.room, strict=True))


def conjuncts(node: Node) -> Iterator[Node]:
    if node[0] == "and":
        yield from conjuncts(node[1])
        yield from conjuncts(node[2])
    else:
        yield node


def types_in(node: Node) -> set[str]:
    if node[0] == "type":
        return {node[1]}
    return {name for part in node[1:] if isinstance(part, tuple) for name in types_in(part)}


def holds(local: Node, counts: dict[str, int]) -> bool:
    return bool(reference.evaluate(local, lambda leaf: counts.get(leaf[1], 0)))


class Problem:
    """A case without its packages, which never change the cost in the corpus."""

    def __init__(self, case: Case) -> None:
        types = reference.Universe(case.universe).types
        resources = sorted({r for t in types.values() for r in t.consume})
        self.components = {
            name: Component(
                tuple(t.consume.get(r, 0) for r in resources),
                t.states[None].provide,
                t.states[None].require,
                t.states[None].conflict,
            )
            for name, t in types.items()
        }
        stock: Counter[tuple[int, tuple[int, ...]]] = Counter()
        for location in reference.read_json(case.machines)["locations"]:
            room = dict(location.get("provide_resources", {}))
            stock[location.get("cost", 1), tuple(room.get(r, 0) for r in resources)] += location.get("count", 1)
        self.offers = [Offer(cost, room, n) for (cost, room), n in sorted(stock.items())]
        # No machine may satisfy any of forbidden, and the totals satisfy all of required.
        self.forbidden: list[Node] = []
        self.required: list[Node] = []
        for node in conjuncts(reference.parse_spec(case.spec.read_text())):
            if node[0] == "=" and node[1][:3] == ("machines", [], None) and node[2] == ("int", 0):
                self.forbidden.append(node[1][3])
            elif node != ("true",):
                self.required.append(node)
        self.per_machine = {name: self._useful_on_one(name) for name in self.components}

    def _useful_on_one(self, name: str) -> int:
        """Guesses low, in the peer's favour. A wrong guess shows as a cost above the known one."""
        ports = self.components[name].provides
        most = max([1, *(c.requires.get(port, 0) for c in self.components.values() for port in ports)])
        own = [node for node in self.forbidden if types_in(node) == {name}]
        return max(n for n in range(most + 1) if n == 0 or not any(holds(node, {name: n}) for node in own))
