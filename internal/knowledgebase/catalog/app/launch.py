"""Becomes one of the program's commands. All of this runs as the program's user.

The argument is the instance of a unit: SLOT-web, SLOT-worker-NAME, job-NAME, migrate or
build-BUILD. After "command" come the words of a command.
"""

import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import jobs
from release import (
    DATA,
    PORTS,
    RELEASES,
    SEEDS,
    SETTINGS,
    Failure,
    Recipe,
    Release,
    base_environment,
    environment,
    require,
    serving_slot,
)


def shell(command: str) -> list[str]:
    return ["/bin/bash", "-e", "-o", "pipefail", "-c", command]


def build(name: str) -> None:
    recipe: Recipe = json.loads((SETTINGS / "recipe.json").read_bytes())
    os.chdir(RELEASES / name)
    for folder in recipe["writable"]:
        Path(folder).mkdir(parents=True, exist_ok=True)
    if recipe["command"].strip():
        values = base_environment(name) | recipe["environment"]
        status = subprocess.run(shell(recipe["command"]), env=values, check=False).returncode
        if status != 0:
            sys.exit(status if status > 0 else 128 - status)
    for path in outermost(recipe["persistent"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            path.unlink()
        elif path.is_dir():
            (SEEDS / path).parent.mkdir(parents=True, exist_ok=True)
            path.rename(SEEDS / path)
        elif path.exists():
            raise Failure(f"{path} is a file, and only a folder can be persistent")
        path.symlink_to(DATA / path)


def outermost(folders: list[str]) -> list[Path]:
    paths = {Path(folder) for folder in folders}
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def make_persistent_folders(release: Release) -> None:
    """A new folder starts with what the source had in it. Other processes may be doing the same."""
    if release["shared"] and not DATA.is_mount():
        raise Failure(f"the shared folder {DATA} is not mounted yet")
    for path in outermost(release["persistent"]):
        if (DATA / path).exists():
            continue
        (DATA / path).parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".new-", dir=DATA))
        for folder, _, names in os.walk(SEEDS / path):
            copy = draft / Path(folder).relative_to(SEEDS / path)
            copy.mkdir(exist_ok=True)
            for name in names:
                shutil.copyfile(Path(folder, name), copy / name)
        try:
            draft.rename(DATA / path)
        except OSError:
            shutil.rmtree(draft)
            if not (DATA / path).is_dir():
                raise


def become(release: Release, words: list[str], **more: str) -> NoReturn:
    os.chdir(RELEASES / release["build"])
    make_persistent_folders(release)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(words[0], words, environment(release) | more)


def leave_root() -> None:
    user = pwd.getpwnam("app")
    if os.getuid() != user.pw_uid:
        os.initgroups(user.pw_name, user.pw_gid)
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
    os.umask(0o027)


def main(instance: str, words: list[str]) -> None:
    kind, _, name = instance.partition("-")
    if kind == "build":
        build(name)
    elif kind == "command":
        leave_root()
        become(require(serving_slot()), words or ["bash"], TERM=os.environ.get("TERM", "dumb"))
    elif kind == "migrate":
        release = require("migration")
        become(release, shell(release["migrate"]))
    elif kind == "job":
        release = require(serving_slot())
        become(release, shell(jobs.parse(release["jobs"][name]).command))
    elif name == "web":
        release = require(kind)
        become(release, shell(release["start"]), PORT=str(PORTS[kind]))
    else:
        release = require(kind)
        become(release, shell(release["workers"][name.removeprefix("worker-")]))


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2:])
    except (Failure, OSError) as error:
        sys.exit(str(error))
