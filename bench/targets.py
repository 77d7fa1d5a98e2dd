"""Measures Lipari against its targets and its peers, and prints a Markdown table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from cases import SHARED, Case, Problem, read_cases, read_table
from patterns import solve_patterns
from per_machine import solve_per_machine


@dataclass(frozen=True)
class Run:
    """One whole process."""

    seconds: float
    megabytes: float
    exit: int
    output: bytes

    def field(self, name: str) -> int:
        return int(json.loads(self.output)[name])

    def proves(self, case: Case) -> bool:
        return self.exit == 0 and json.loads(self.output)["status"] == "optimal" and self.field("cost") == case.cost


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: str
    met: bool


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Bench:
    def __init__(self, programs: Path, peer_limit: float) -> None:
        self.programs, self.peer_limit, self.cases = programs, peer_limit, read_cases()
        self.proved = [case for case in self.cases.values() if case.proved]

    def run(self, *arguments: str) -> Run:
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            with subprocess.Popen([self.programs / "lipari", "aeolus", *arguments], stdout=output) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            output.seek(0)
            return Run(seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), output.read())

    def solve(self, case: Case) -> Run:
        """The median of three runs."""
        return sorted((self.run("solve", *case.flags()) for _ in range(3)), key=lambda run: run.seconds)[1]

    def solve_alone(self, case: Case) -> float:
        return float(subprocess.check_output([self.programs / "solvetime", *case.flags()]))

    def growth(self) -> Row:
        small, large = self.cases["generated/farm-1000"], self.cases["generated/farm-10000"]
        before, after = self.solve(small), self.solve(large)
        slower, longer = after.seconds / before.seconds, len(after.output) / len(before.output)
        return Row(
            "`farm-10000`",
            "under 1 s and 500 MB; time grows no faster than the answer",
            f"{after.seconds:.2f} s, {after.megabytes:.0f} MB; {slower:.1f} times the time of `farm-1000` "
            f"for {longer:.1f} times the answer",
            after.proves(large) and after.seconds < 1 and after.megabytes < 500 and slower <= longer,
        )

    def corpus(self) -> Row:
        runs = {case: self.solve(case) for case in self.proved}
        right = sum(run.proves(case) for case, run in runs.items())
        slowest, middle = max(runs, key=lambda case: runs[case].seconds), median(r.seconds for r in runs.values())
        return Row(
            f"Each of the {len(runs)} placement cases with a proved cost",
            "that cost, proved, in under 1 s; median under 20 ms",
            f"{right} proved; slowest {runs[slowest].seconds:.2f} s (`{slowest.name}`); median {middle * 1000:.1f} ms",
            right == len(runs) and runs[slowest].seconds < 1 and middle < 0.02,
        )

    def patterns(self) -> Row:
        limit, ratios, finished = self.peer_limit / 40, [], []
        for case in self.proved:
            peer, ours = solve_patterns(Problem(case), limit), self.solve_alone(case)
            note(f"{case.name}: Lipari {ours * 1000:.2f} ms, CP-SAT {peer.seconds * 1000:.2f} ms, {peer.proved=}")
            if peer.proved and peer.cost != case.cost:
                sys.exit(f"cannot compare: the pattern model gives {peer.cost} for {case.name}, not {case.cost}")
            ratios.append(min(peer.seconds, limit) / ours)
            finished += ratios[-1:] if peer.proved else []
        return Row(
            "The same, against CP-SAT on a pattern model",
            "2 times faster by geometric mean",
            f"{geometric_mean(ratios):.1f} times, and faster on {sum(r > 1 for r in ratios)}; "
            f"{geometric_mean(finished):.1f} times on the {len(finished)} that CP-SAT proves in {limit:g} s",
            geometric_mean(ratios) >= 2,
        )

    def per_machine(self) -> Row:
        parts, met = [], True
        for name in ("farm-100", "shop-12"):
            case = self.cases[f"generated/{name}"]
            ours, peer = self.solve(case), solve_per_machine(Problem(case), self.peer_limit / 6)
            ratio = peer.seconds / ours.seconds
            met = met and ours.proves(case) and ratio >= 100
            parts.append(
                f"`{name}` {ours.seconds * 1000:.0f} ms against {'' if peer.proved else 'no proof in '}"
                f"{peer.seconds:.1f} s: {'' if peer.proved else 'over '}{ratio:.0f} times"
            )
        return Row("Against CP-SAT with variables per machine", "100 times faster", "; ".join(parts), met)

    def shops(self) -> Row:
        parts, met = [], True
        for name in ("shop-20", "shop-40"):
            case = self.cases[f"generated/{name}"]
            ours = self.run("solve", *case.flags(), "--time-limit=9500ms")
            peer = solve_per_machine(Problem(case), self.peer_limit)
            cost, gap = ours.field("cost"), 1 - ours.field("bound") / ours.field("cost")
            met = met and cost <= min(peer.cost or case.cost, case.cost) and gap < 0.03 and ours.seconds <= 10
            parts.append(f"`{name}` {cost}, gap {gap:.2%}, in {ours.seconds:.2f} s, against {peer.cost or 'no answer'}")
        target = f"no dearer than CP-SAT after {self.peer_limit:g} s, with a proved gap under 3%, in 10 s"
        return Row("`shop-20`, `shop-40`", target, "; ".join(parts), met)

    def planning(self) -> Row:
        folder = SHARED / "corpus" / "planning"
        rows, right, slowest = read_table(folder / "cases.tsv"), 0, 0.0
        for row in rows:
            run = self.run("plan", f"--universe={folder / row['universe']}", f"--target={row['target']}")
            slowest = max(slowest, run.seconds)
            if row["reachable"] != "yes":
                right += run.exit == 3
            elif run.exit == 0:
                created = sum(step["do"] == "create" for step in json.loads(run.output)["steps"])
                right += row["metis_instances"] == "-" or created <= int(row["metis_instances"])
        return Row(
            f"Each of the {len(rows)} planning cases",
            "under 1 s, with no more instances than Metis",
            f"{right} with the right verdict and no more instances; slowest {slowest:.2f} s",
            right == len(rows) and slowest < 1,
        )


# A child's peak memory starts from this process's, so growth comes before the peers swell it.
ROWS: dict[str, Callable[[Bench], Row]] = {
    "growth": Bench.growth,
    "corpus": Bench.corpus,
    "patterns": Bench.patterns,
    "per-machine": Bench.per_machine,
    "shops": Bench.shops,
    "planning": Bench.planning,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the folder with lipari and solvetime")
    parser.add_argument("--peer-limit", type=float, default=60, help="CP-SAT's seconds on a shop; others scale with it")
    parser.add_argument("--only", action="append", choices=ROWS, help="measure this row; may be repeated")
    options = parser.parse_args()
    bench, rows = Bench(options.programs, options.peer_limit), []
    for name, measure in ROWS.items():
        if not options.only or name in options.only:
            note(f"measuring {name}")
            rows.append(measure(bench))
    print("| Work | Target | Measured | Verdict |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.work} | {row.target} | {row.measured} | {'pass' if row.met else 'miss'} |")


if __name__ == "__main__":
    main()
