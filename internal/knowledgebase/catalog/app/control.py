"""The steps of a release, as the component calls them. Settings come as JSON on standard input."""

import json
import os
import signal
import sys
from collections.abc import Callable

import builds
import slots
import units
from release import PORTS, Failure, Release, load, require, serving_slot


def give(name: str, value: str) -> None:
    with open(os.environ["LIPARI_OUTPUT"], "a", encoding="utf-8") as outputs:
        print(f"{name}={value}", file=outputs)


def build() -> None:
    give("build", builds.build(json.load(sys.stdin)))


def migrate() -> None:
    release: Release = json.load(sys.stdin)
    slots.timers(release)  # a schedule that cannot be read stops the release before it changes any data
    if release["first"] and not builds.migrated(release):
        builds.migrate(release)
    give("migration", builds.migration_of(release))


def switch() -> None:
    release: Release = json.load(sys.stdin)
    # Any replica may become the oldest, and must then know what has been done.
    builds.note_migration(release)
    slots.switch(release)


def retire() -> None:
    release = require(serving_slot())
    slots.retire(release)
    builds.prune(release["build"])


def restart() -> None:
    slots.switch(require(serving_slot()), afresh=True)
    retire()


def pause() -> None:
    units.systemctl("stop", "app-job-*.timer", "app-once@*", "app@*")


def stop() -> None:
    slots.set_timers({})
    pause()
    for slot in PORTS:
        slots.clear(slot)


def check() -> None:
    slot = serving_slot()
    release = require(slot)
    for unit in [*slots.worker_units(slot, release), *slots.timers(release)]:
        state = units.state(unit)
        # A worker may end well, and is then started again.
        if state["ActiveState"] != "active" and (state["ActiveState"], state["Result"]) != ("activating", "success"):
            raise Failure(f"{unit} is not running")


def report_jobs() -> None:
    release = load(serving_slot())
    names = release["jobs"] if release else {}
    failed = [name for name in names if units.state(f"app-once@job-{name}.service")["Result"] != "success"]
    print(f"the last run of {', '.join(failed)} failed" if failed else "no job has failed")
    sys.exit(1 if failed else 0)


STEPS: dict[str, Callable[[], None]] = {
    "build": build,
    "migrate": migrate,
    "remigrate": lambda: builds.migrate(require(serving_slot())),
    "switch": switch,
    "retire": retire,
    "restart": restart,
    "drain": lambda: slots.finish_requests(serving_slot()),
    "pause": pause,
    "stop": stop,
    "check": check,
    "jobs": report_jobs,
}

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the step was stopped"))
    try:
        STEPS[sys.argv[1]]()
    except Failure as failure:
        sys.exit(str(failure))
