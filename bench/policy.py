"""Measures the policy checker against its targets and against spin, and prints a Markdown table."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

BANK = Path(__file__).resolve().parent.parent / "examples" / "bank"
CAPACITY = 4
PROPERTIES = [
    {"name": "outsourced code runs", "can": {"runs": "outsourced"}},
    {"name": "internal code runs", "can": {"runs": "internal"}},
    {"name": "isolation", "never": {"together": ["outsourced", "internal"]}},
    {"name": "models get a GPU", "never": {"runs": "outsourced", "on": ["int_cpu"]}},
    {"name": "one connection", "never": {"spread": "internal"}},
]


def kinds(workers: int) -> dict[str, int]:
    """A third of each kind, and what is left over inside, without a GPU."""
    third = workers // 3
    return {"int_cpu": workers - 2 * third, "int_gpu": third, "ext_gpu": third}


def check(lipari: Path, folder: Path, script: str, workers: int, chosen: slice) -> tuple[float, list[bool]]:
    """The median time of five whole processes, and the verdicts."""
    scenario = folder / "scenario.json"
    content = {
        "workers": [{"name": name, "count": count, "capacity": CAPACITY} for name, count in kinds(workers).items()],
        "functions": [{"name": tag, "tag": tag} for tag in ("internal", "outsourced")],
        "properties": PROPERTIES[chosen],
    }
    scenario.write_text(json.dumps(content))
    command = [str(lipari), "policy", "check", str(BANK / script), "--scenario", str(scenario), "--json"]
    times = []
    for _ in range(5):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode not in (0, 3):
            sys.exit(f"lipari gave no verdict: {done.stderr.decode()}")
    return median(times), [result["holds"] for result in json.loads(done.stdout)["results"]]


def promela(workers: int, isolating: bool) -> str:
    """final.yaml, with each step one indivisible transition, so that spin stores only the cluster's states."""
    names = [name for name, count in kinds(workers).items() for _ in range(count)]
    inside = [w for w, name in enumerate(names) if name != "ext_gpu"]
    room = [f"own[{w}] + out[{w}] < {CAPACITY} && out[{w}] == 0" for w in range(workers)]
    no_company = " && ".join(f"!({room[w]} && own[{w}] > 0)" for w in inside)
    steps = []
    for w, name in enumerate(names):
        apart = f"assert(own[{w}] == 0 || out[{w}] == 0)"
        if w in inside:
            steps.append(f"{room[w]} && (own[{w}] > 0 || {no_company}) -> own[{w}]++; {apart}")
            steps.append(f"own[{w}] > 0 -> own[{w}]--")
        if name != "int_cpu":
            steps.append(f"{room[w]}{f' && own[{w}] == 0' if isolating else ''} -> out[{w}]++; {apart}")
            steps.append(f"out[{w}] > 0 -> out[{w}]--")
    options = "\n".join(f"  :: d_step {{ {step} }}" for step in steps)
    return f"byte own[{workers}], out[{workers}];\nactive proctype cluster() {{\n  do\n{options}\n  od\n}}\n"


def spin(folder: Path, model: str) -> tuple[float, int, bool]:
    """The time of the search alone, its states, and whether it proved the assertion."""
    (folder / "bank.pml").write_text(model)
    subprocess.run(["spin", "-a", "bank.pml"], cwd=folder, check=True, capture_output=True)
    subprocess.run(["gcc", "-O2", "-w", "-DSAFETY", "-DNOFAIR", "-o", "pan", "pan.c"], cwd=folder, check=True)
    start = time.perf_counter()
    output = subprocess.run(["./pan", "-m2000000"], cwd=folder, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - start
    states = re.search(r"(\S+) states, stored", output)
    if states is None or "max search depth too small" in output or "out of memory" in output:
        sys.exit(f"spin did not finish:\n{output}")
    return seconds, int(float(states[1])), "errors: 0" in output


def row(work: str, target: str, measured: str, met: bool) -> None:
    print(f"| {work} | {target} | {measured} | {'pass' if met else 'miss'} |", flush=True)


def measure(lipari: Path, folder: Path) -> None:
    print("| Work | Target | Measured | Verdict |\n|---|---|---|---|")
    first, first_holds = check(lipari, folder, "first.yaml", 10_000, slice(None))
    final, final_holds = check(lipari, folder, "final.yaml", 10_000, slice(None))
    row(
        "The bank's five properties on 10,000 workers",
        "under 1 s",
        f"{first:.2f} s for `first.yaml`, {final:.2f} s for `final.yaml`",
        max(first, final) < 1 and first_holds == [True] * 2 + [False] * 3 and final_holds == [True] * 4 + [False],
    )
    if spin(folder, promela(3, isolating=False))[2]:
        sys.exit("cannot compare: spin misses the fault in a script that has one")
    ours, holds = check(lipari, folder, "final.yaml", 10, slice(2, 3))
    peer, states, proved = spin(folder, promela(10, isolating=True))
    row(
        "The proof of isolation on 10 workers, against spin",
        "100 times faster",
        f"{ours * 1000:.1f} ms against {peer:.1f} s for {states:,} states, compiling aside: {peer / ours:.0f} times",
        holds == [True] and proved and peer / ours >= 100,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lipari", type=Path, help="the program to measure")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args().lipari.resolve(), Path(folder))


if __name__ == "__main__":
    main()
