"""CP-SAT with a set of variables for each machine, with symmetry breaking and sums over the whole fleet."""

from itertools import pairwise

from cases import Offer, Problem, holds, types_in
from cpsat import Counts, Model, Result
from ortools.sat.python import cp_model


class PerMachine(Model):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        machines: list[tuple[Offer, cp_model.IntVar, Counts]] = []
        for offer in problem.offers:
            alike = [(offer, *self._add_machine(offer)) for _ in range(offer.stock)]
            for (_, earlier, _), (_, later, _) in pairwise(alike):
                self.cp.AddImplication(later, earlier)
            machines += alike
        for name, total in self.totals.items():
            self.cp.Add(total == sum(counts[name] for _, _, counts in machines))
        for r in range(len(problem.offers[0].room)):
            demand = sum(c.uses[r] * self.totals[name] for name, c in problem.components.items())
            self.cp.Add(demand <= sum(offer.room[r] * used for offer, used, _ in machines))
        self.cp.Minimize(sum(offer.cost * used for offer, used, _ in machines))

    def _add_machine(self, offer: Offer) -> tuple[cp_model.IntVar, Counts]:
        components, used = self.problem.components, self.cp.NewBoolVar("")
        most = {name: self.problem.per_machine[name] * offer.fits(c.uses) for name, c in components.items()}
        counts = {name: self.cp.NewIntVar(0, n, "") for name, n in most.items()}
        for name, count in counts.items():
            self.cp.Add(count <= most[name] * used)
        for r, room in enumerate(offer.room):
            self.cp.Add(sum(c.uses[r] * counts[name] for name, c in components.items()) <= room * used)
        for node in self.problem.forbidden:
            names = sorted(types_in(node))
            if len(names) == 2 and all(most[name] <= 1 for name in names):
                # A rule about two Booleans is a few plain clauses.
                for values in ((0, 0), (0, 1), (1, 0), (1, 1)):
                    point = dict(zip(names, values, strict=True))
                    if holds(node, point):
                        self.cp.Add(sum(1 - counts[name] if v else counts[name] for name, v in point.items()) >= 1)
            elif len(names) > 1:
                self.enforce(node, counts, False, [])
        return used, counts


def solve_per_machine(problem: Problem, limit: float) -> Result:
    return PerMachine(problem).solve(limit, workers=8)
