"""Builds a source, and migrates its database, each only once."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import units
from release import (
    RELEASES,
    SETTINGS,
    TOP,
    Failure,
    Recipe,
    Release,
    save,
    source_of,
    write,
)

SOURCE = TOP / "source.zip"
MIGRATIONS = TOP / "migrations"
KEPT_BUILDS = 5


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def mark_of(name: str) -> Path:
    return RELEASES / f"{name}.built"


def build(recipe: Recipe) -> str:
    """Builds in the folder where the release will run, since tools write that path into files."""
    steps = [recipe["command"], recipe["packages"], recipe["persistent"], recipe["writable"]]
    name = f"{short_hash(SOURCE.read_bytes())}-{short_hash(json.dumps(steps).encode())}"
    folder = RELEASES / name
    if not mark_of(name).exists() or not folder.is_dir():
        units.systemctl("stop", "app-once@build-*")
        mark_of(name).unlink(missing_ok=True)
        try:
            build_in(folder, recipe)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        finally:
            (SETTINGS / "recipe.json").unlink(missing_ok=True)
    write(mark_of(name), "")
    return name


def build_in(folder: Path, recipe: Recipe) -> None:
    places = {"ARCHIVE": str(SOURCE), "FOLDER": str(folder), "SINGLE": "main"}
    call("sh", str(Path(__file__).with_name("unpack.sh")), **places)
    call("chown", "-hR", "app:app", str(folder))
    save("recipe", recipe)
    units.run_once(f"build-{folder.name}", f"the build of release {source_of(folder.name)}")
    call("chmod", "-R", "u+w,g=rX,o=", str(folder))
    call("chown", "-hR", "root:app", str(folder))
    for writable in recipe["writable"]:
        if (folder / writable).resolve().is_relative_to(folder) and (folder / writable).exists():
            call("chown", "-hR", "app:app", str(folder / writable))
    call("sync", "--file-system", str(folder))


def call(*words: str, **values: str) -> None:
    if subprocess.run(words, env=os.environ | values, check=False).returncode != 0:
        raise Failure(f"cannot prepare the release: {words[0]} failed")


def prune(serving: str) -> None:
    marks = sorted(RELEASES.glob("*.built"), key=lambda mark: mark.stat().st_mtime)
    kept = {serving, *(mark.stem for mark in marks[-KEPT_BUILDS:])}
    for mark in marks:
        if mark.stem not in kept:
            mark.unlink()
    for folder in RELEASES.iterdir():
        if folder.is_dir() and folder.name not in kept:
            shutil.rmtree(folder)


def migration_of(release: Release) -> str:
    """A migration is one command of one source, on one set of databases."""
    servers = (release["servers"][kind] for kind in ("postgresql", "mysql"))
    databases = [server and [server["host"], server["port"], server["name"]] for server in servers]
    return short_hash(json.dumps([source_of(release["build"]), release["migrate"], databases]).encode())


def migrated(release: Release) -> bool:
    return (MIGRATIONS / migration_of(release)).exists()


def note_migration(release: Release) -> None:
    MIGRATIONS.mkdir(exist_ok=True)
    write(MIGRATIONS / migration_of(release), "")


def migrate(release: Release) -> None:
    if release["migrate"].strip():
        save("migration", release)
        try:
            units.run_once("migrate", f"the migration of release {source_of(release['build'])}")
        finally:
            (SETTINGS / "migration.json").unlink()
    note_migration(release)
