"""What the two CP-SAT models share: formulas, ports and timed solving."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from cases import Node, Problem
from ortools.sat.python import cp_model

Counts = dict[str, cp_model.IntVar]
Operator = Callable[[cp_model.LinearExpr, cp_model.LinearExpr], cp_model.LinearExpr]

MOST = 100_000
ARITHMETIC: dict[str, Operator] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
RELATIONS: dict[str, Operator] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    "!=": operator.ne,
}
OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", ">=": "<", ">": "<=", "!=": "="}


@dataclass(frozen=True)
class Result:
    seconds: float
    cost: int | None
    proved: bool


class Model:
    """Has a total for each type, which keeps the ports and the specification."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cp = cp_model.CpModel()
        self.solver = cp_model.CpSolver()
        self.totals = {name: self.cp.NewIntVar(0, MOST, name) for name in problem.components}
        for node in problem.required:
            self.enforce(node, self.totals, True, [])
        self._add_ports()

    def _add_ports(self) -> None:
        components, totals = self.problem.components, self.totals
        present = {name: self.cp.NewBoolVar("") for name, c in components.items() if c.requires or c.conflicts}
        for name, flag in present.items():
            self.cp.Add(totals[name] >= 1).OnlyEnforceIf(flag)
            self.cp.Add(totals[name] == 0).OnlyEnforceIf(flag.Not())
        for port in sorted({p for c in components.values() for p in [*c.requires, *c.conflicts]}):
            providers = {name: c.provides[port] for name, c in components.items() if port in c.provides}
            supply = sum(totals[name] for name in providers)
            if all(capacity < MOST for capacity in providers.values()):
                demand = sum(c.requires.get(port, 0) * totals[name] for name, c in components.items())
                self.cp.Add(demand <= sum(capacity * totals[name] for name, capacity in providers.items()))
            for name, c in components.items():
                if port in c.requires:
                    self.cp.Add(supply >= c.requires[port] * present[name])
                if port in c.conflicts:
                    self.cp.Add(supply <= int(name in providers)).OnlyEnforceIf(present[name])

    def number(self, node: Node, counts: Counts) -> cp_model.LinearExpr:
        if node[0] in ARITHMETIC:
            return ARITHMETIC[node[0]](self.number(node[1], counts), self.number(node[2], counts))
        if node[0] == "port":
            return sum(c.provides.get(node[1], 0) * counts[name] for name, c in self.problem.components.items())
        return node[1] if node[0] == "int" else counts[node[1]]

    def enforce(self, node: Node, counts: Counts, truth: bool, when: list[cp_model.IntVar]) -> None:
        if node[0] == "not":
            self.enforce(node[1], counts, not truth, when)
        elif node[0] == "implies":
            self.enforce(("or", ("not", node[1]), node[2]), counts, truth, when)
        elif node[0] in RELATIONS:
            relation = RELATIONS[node[0] if truth else OPPOSITE[node[0]]]
            self.cp.Add(relation(self.number(node[1], counts), self.number(node[2], counts))).OnlyEnforceIf(when)
        elif (node[0] == "and") == truth:
            for part in node[1:]:
                self.enforce(part, counts, truth, when)
        else:
            first = self.cp.NewBoolVar("")
            self.enforce(node[1], counts, truth, [*when, first])
            self.enforce(node[2], counts, truth, [*when, first.Not()])

    def solve(self, limit: float, workers: int) -> Result:
        """Times the solver alone. One worker starts soonest; eight run its whole portfolio."""
        self.solver = solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = limit
        solver.parameters.num_search_workers = workers
        solver.parameters.linearization_level = 2
        status = solver.Solve(self.cp)
        found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        return Result(solver.WallTime(), round(solver.ObjectiveValue()) if found else None, status == cp_model.OPTIMAL)
