"""CP-SAT with a variable for each way to fill a machine. Listing and pruning those is not timed."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from cases import Offer, Problem, holds, types_in
from cpsat import MOST, Model, Result

Pattern = tuple[int, ...]
Load = tuple[int, ...]


@dataclass(frozen=True)
class Column:
    offer: Offer
    pattern: Pattern


def list_patterns(problem: Problem) -> dict[Pattern, Load]:
    """Every content of a machine that the specification allows and some offer holds, with its load."""
    names = list(problem.components)

    @cache
    def fits(load: Load) -> bool:
        return any(offer.fits(load) for offer in problem.offers)

    patterns: dict[Pattern, Load] = {(): (0,) * len(problem.offers[0].room)}
    for name, component in problem.components.items():
        rules = [n for n in problem.forbidden if len(types_in(n)) > 1 and max(types_in(n), key=names.index) == name]
        longer = {}
        for pattern, before in patterns.items():
            for count in range(problem.per_machine[name] + 1):
                load = tuple(b + count * use for b, use in zip(before, component.uses, strict=True))
                counts = (*pattern, count)
                if fits(load) and not any(holds(rule, dict(zip(names, counts, strict=False))) for rule in rules):
                    longer[counts] = load
        patterns = longer
    return patterns


def changed(pattern: Pattern, i: int, by: int) -> Pattern:
    return (*pattern[:i], pattern[i] + by, *pattern[i + 1 :])


class Patterns(Model):
    """Unless stocked, each pattern goes on its cheapest offer, of which there may be any number."""

    def __init__(self, problem: Problem, patterns: dict[Pattern, Load], stocked: bool) -> None:
        super().__init__(problem)

        @cache
        def offers(load: Load) -> list[Offer]:
            return [offer for offer in problem.offers if offer.fits(load)][: None if stocked else 1]

        # An instance that may be left off any machine needs only the patterns that are full of it.
        types = range(len(problem.components))
        rules = [types_in(node) for node in problem.forbidden]
        tied = [any(name in rule and len(rule) > 1 for rule in rules) for name in problem.components]
        optional = [i for i in types if not tied[i] or all(changed(p, i, -1) in patterns for p in patterns if p[i])]

        def full(pattern: Pattern, offer: Offer) -> bool:
            loads = (patterns.get(changed(pattern, i, 1)) for i in optional)
            return not any(load is not None and offer.fits(load) for load in loads)

        columns = [Column(o, p) for p, load in patterns.items() if any(p) for o in offers(load) if full(p, o)]
        self.machines = {c: self.cp.NewIntVar(0, c.offer.stock if stocked else MOST, "") for c in columns}
        for i, total in enumerate(self.totals.values()):
            room = sum(c.pattern[i] * n for c, n in self.machines.items() if c.pattern[i])
            self.cp.Add(total <= room if i in optional else total == room)
        for offer in problem.offers if stocked else ():
            self.cp.Add(sum(n for c, n in self.machines.items() if c.offer == offer) <= offer.stock)
        self.cp.Minimize(sum(c.offer.cost * n for c, n in self.machines.items()))

    def within_stock(self) -> bool:
        used: Counter[Offer] = Counter()
        for column, n in self.machines.items():
            used[column.offer] += self.solver.Value(n)
        return all(n <= offer.stock for offer, n in used.items())


def solve_patterns(problem: Problem, limit: float) -> Result:
    """The quickest of several runs, on the smallest model that gives a valid answer."""
    patterns = list_patterns(problem)
    model = Patterns(problem, patterns, stocked=False)
    best = model.solve(limit, workers=1)
    if best.proved and not model.within_stock():
        model = Patterns(problem, patterns, stocked=True)
        best = model.solve(limit, workers=1)
    for workers in (8, 1, 1) if best.seconds < 0.1 else (8,):
        other = model.solve(min(best.seconds, limit), workers)
        if other.proved and (other.seconds < best.seconds or not best.proved):
            best = other
    return best
