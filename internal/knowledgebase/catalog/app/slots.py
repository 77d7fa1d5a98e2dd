"""Moves the traffic, the workers and the jobs from one release to the next."""

import http.client
import time
from pathlib import Path
from urllib.parse import urlsplit

import jobs
import units
from release import (
    GREEN_SERVES,
    PORTS,
    SETTINGS,
    TOP,
    Failure,
    Release,
    load,
    other_slot,
    save,
    serving_slot,
    source_of,
    sync,
    write,
)

DRAIN_SECONDS = 60
WORKER_TRIAL_SECONDS = 3


def web_unit(slot: str) -> str:
    return f"app@{slot}-web.service"


def worker_units(slot: str, release: Release | None) -> list[str]:
    return [f"app@{slot}-worker-{name}.service" for name in (release["workers"] if release else [])]


def timers(release: Release | None) -> dict[str, str]:
    """Only the oldest replica has any."""
    if not release or not release["first"]:
        return {}
    return {
        f"app-job-{name}.timer": "\n".join(
            [
                "# Written by Lipari.",
                f"[Unit]\nDescription=The program's job {name}\n",
                f"[Timer]\nUnit=app-once@job-{name}.service\nAccuracySec=1s",
                *jobs.parse(text).timer,
                "\n[Install]\nWantedBy=timers.target\n",
            ]
        )
        for name, text in release["jobs"].items()
    }


def sickness(slot: str, release: Release) -> str:
    """Says why a slot is not healthy, or nothing if it is."""
    site = urlsplit(release["site"] or "http://localhost")
    connection = http.client.HTTPConnection("127.0.0.1", PORTS[slot], timeout=10)
    try:
        connection.request("GET", release["health"], headers={"Host": site.netloc, "X-Forwarded-Proto": site.scheme})
        response = connection.getresponse()
        response.read(1 << 20)
    except ConnectionRefusedError:
        return f"nothing listens on 127.0.0.1 at $PORT, which is {PORTS[slot]}"
    except (OSError, http.client.HTTPException) as error:
        return f"{release['health']} gave no answer: {error}"
    finally:
        connection.close()
    return f"{release['health']} answered with status {response.status}" if response.status >= 400 else ""


def start_web(slot: str, release: Release) -> None:
    unit, name = web_unit(slot), f"release {source_of(release['build'])}"
    log, deadline = units.Log(unit), time.monotonic() + release["start_timeout"]
    print(f"waiting for {name} to be healthy")
    units.start([unit])
    while reason := sickness(slot, release):
        if units.ended(unit):
            reason = "its start command ended"
        elif time.monotonic() < deadline:
            time.sleep(0.3)
            continue
        else:
            reason = f"after {release['start_timeout']} seconds, {reason}"
        log.relay(last=True)
        raise Failure(f"{name} takes no traffic: {reason}")


def start_workers(names: list[str]) -> None:
    if not names:
        return
    log = units.Log(*names)
    units.start(names)
    time.sleep(WORKER_TRIAL_SECONDS)
    for unit in names:
        if units.ended(unit):
            log.relay(last=True)
            raise Failure(f"the worker {unit.partition('-worker-')[2].removesuffix('.service')} ended as soon as it started")


def switch(release: Release, *, afresh: bool = False) -> None:
    """Has the release serve. If that fails, the one before goes on as it was."""
    old = serving_slot()
    before = load(old)
    if not afresh and before == release and units.running(web_unit(old)) and not sickness(old, release):
        return
    new = other_slot(old)
    clear(new)
    save(new, release)
    try:
        start_web(new, release)
        # The workers of two releases never run at once on a machine.
        units.stop(worker_units(old, before))
        start_workers(worker_units(new, release))
    except BaseException:
        clear(new)
        units.enable(worker_units(old, before))
        units.start(worker_units(old, before))
        raise
    units.enable([web_unit(new), *worker_units(new, release)])
    if new == "green":
        write(GREEN_SERVES, "")
    else:
        GREEN_SERVES.unlink()
        sync(TOP)
    print(f"release {source_of(release['build'])} serves")


def retire(release: Release) -> None:
    """Leaves only the serving release running, with all that belongs to it."""
    slot = serving_slot()
    wanted = [web_unit(slot), *worker_units(slot, release)]
    units.enable(wanted)
    units.start(wanted)
    set_timers(timers(release))
    clear(other_slot(slot))


def clear(slot: str) -> None:
    finish_requests(slot)
    units.stop(units.known(f"app@{slot}-*.service"))
    (SETTINGS / f"{slot}.json").unlink(missing_ok=True)


def set_timers(wanted: dict[str, str]) -> None:
    """A timer that stays as it is keeps its pace."""
    present = {path.name: path.read_text() for path in units.FOLDER.glob("app-job-*.timer")}
    stale = [name for name, text in present.items() if wanted.get(name) != text]
    units.stop(stale)
    for name in stale:
        (units.FOLDER / name).unlink()
    for name, text in wanted.items():
        if present.get(name) != text:
            write(units.FOLDER / name, text)
    if present != wanted:
        units.systemctl("daemon-reload")
    units.enable(list(wanted))
    units.start(list(wanted))


def connections(slot: str) -> set[str]:
    """Lists nginx's ends of the open connections to a slot. The kernel writes them in hexadecimal."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    return {row[1] for row in rows if row[2] == f"0100007F:{PORTS[slot]:04X}" and row[3] in ("01", "02", "08")}


def finish_requests(slot: str) -> None:
    """Gives the requests that a slot has now a minute to end."""
    if not units.running(web_unit(slot)):
        return
    time.sleep(0.5)  # one may be on its way
    deadline, busy = time.monotonic() + DRAIN_SECONDS, connections(slot)
    if busy:
        print("waiting for requests to end")
    while busy and time.monotonic() < deadline:
        time.sleep(0.1)
        busy &= connections(slot)
