"""Starts and stops systemd's units, and relays what they print."""

import subprocess
import time
from pathlib import Path

from release import Failure

FOLDER = Path("/etc/systemd/system")


def systemctl(*words: str) -> str:
    done = subprocess.run(["systemctl", "--quiet", *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failure(f"systemctl {words[0]} failed: {done.stderr.strip()}")
    return done.stdout


def state(unit: str) -> dict[str, str]:
    shown = systemctl("show", "--property=ActiveState,NRestarts,Result,ExecMainStatus", unit)
    return dict(line.split("=", 1) for line in shown.splitlines())


def running(unit: str) -> bool:
    return state(unit)["ActiveState"] == "active"


def ended(unit: str) -> bool:
    """Tells whether a unit has ended even once since it was started."""
    now = state(unit)
    return now["ActiveState"] != "active" or now["NRestarts"] != "0"


def known(pattern: str) -> list[str]:
    """Lists the units that are loaded, or would be at the next boot."""
    loaded = systemctl("list-units", "--all", "--plain", "--no-legend", pattern).splitlines()
    return sorted({line.split()[0] for line in loaded} | {path.name for path in FOLDER.glob(f"*.wants/{pattern}")})


def start(units: list[str]) -> None:
    if units:
        systemctl("start", *units)


def enable(units: list[str]) -> None:
    if units:
        systemctl("enable", "--no-reload", *units)


def stop(units: list[str]) -> None:
    if units:
        systemctl("disable", "--no-reload", *units)
        systemctl("stop", *units)
        subprocess.run(["systemctl", "reset-failed", *units], capture_output=True, check=False)


class Log:
    """What some units print from now on."""

    def __init__(self, *units: str) -> None:
        self.matches = [f"_SYSTEMD_UNIT={unit}" for unit in units]
        self.position = f"--since=@{time.time():.6f}"

    def relay(self, *, last: bool = False) -> None:
        if last:
            subprocess.run(["journalctl", "--sync"], check=False)
        command = ["journalctl", "--quiet", "--all", "--output=cat", "--show-cursor", self.position, *self.matches]
        output = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout
        text, found, cursor = output.rpartition("-- cursor: ")
        if found:
            self.position = f"--after-cursor={cursor.strip()}"
            print(text, end="")


def run_once(instance: str, what: str) -> None:
    """Runs a task to its end. One that an interrupted run left behind is waited for."""
    unit = f"app-once@{instance}.service"
    log = Log(unit)
    print(f"waiting for {what}")
    with subprocess.Popen(["systemctl", "--quiet", "start", unit], stderr=subprocess.DEVNULL) as starter:
        try:
            while not finished(starter):
                log.relay()
        except BaseException:
            systemctl("stop", unit)
            raise
    log.relay(last=True)
    if starter.returncode != 0:
        status = state(unit)["ExecMainStatus"]
        subprocess.run(["systemctl", "reset-failed", unit], capture_output=True, check=False)
        raise Failure(f"{what} failed with status {status}")


def finished(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(timeout=1)
    except subprocess.TimeoutExpired:
        return False
    return True
