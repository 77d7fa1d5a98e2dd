"""What a release is, where it is kept, and the environment that it gets."""

import grp
import json
import os
from pathlib import Path
from typing import TypedDict, cast
from urllib.parse import quote

TOP = Path("/opt/app")
RELEASES = TOP / "releases"
DATA = Path("/var/lib/app/data")
SETTINGS = Path("/etc/lipari-app")
# Two releases run side by side during a switch, each in a slot with a port of its own.
PORTS = {"blue": 18001, "green": 18002}
# nginx looks for this file at each request.
GREEN_SERVES = TOP / "green-serves"
# In a release, what the source had in its persistent folders.
SEEDS = ".persistent"


class Failure(Exception):
    """An error whose text is all that the user needs."""


class Server(TypedDict):
    host: str
    port: str
    user: str
    password: str
    name: str


class Recipe(TypedDict):
    """How the source is built."""

    command: str
    packages: list[str]
    persistent: list[str]
    writable: list[str]
    environment: dict[str, str]


class Release(TypedDict):
    """A build, and all that it runs with."""

    build: str
    start: str
    migrate: str
    health: str
    start_timeout: int
    workers: dict[str, str]
    jobs: dict[str, str]
    environment: dict[str, str]
    persistent: list[str]
    shared: str  # the unit that mounts the shared folder, if there is one
    first: bool
    site: str
    secret_key: str
    mail_from: str
    memcached: str
    servers: dict[str, Server | None]


def serving_slot() -> str:
    return "green" if GREEN_SERVES.exists() else "blue"


def other_slot(slot: str) -> str:
    return "blue" if slot == "green" else "green"


def source_of(build: str) -> str:
    """A build is named SOURCE-RECIPE, each a short hash."""
    return build.partition("-")[0]


def write(path: Path, text: str, mode: int = 0o644) -> None:
    """Replaces a file in one step that outlasts a power cut."""
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "w", encoding="utf-8") as file:
        os.fchown(file.fileno(), 0, 0 if mode & 0o004 else grp.getgrnam("app").gr_gid)
        os.fchmod(file.fileno(), mode)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync(path.parent)


def sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def save(name: str, settings: Release | Recipe) -> None:
    write(SETTINGS / f"{name}.json", json.dumps(settings), 0o640)


def load(name: str) -> Release | None:
    try:
        return cast(Release, json.loads((SETTINGS / f"{name}.json").read_bytes()))
    except FileNotFoundError:
        return None


def require(name: str) -> Release:
    release = load(name)
    if release is None:
        raise Failure('no release has been started here; run "lipari up"')
    return release


def url(scheme: str, server: Server) -> str:
    user, password, name = (quote(part, safe="") for part in (server["user"], server["password"], server["name"]))
    login = f"{user}:{password}@" if user or password else ""
    host = f"[{server['host']}]" if ":" in server["host"] else server["host"]
    return f"{scheme}://{login}{host}:{server['port']}/{name}"


def base_environment(build: str) -> dict[str, str]:
    folder = RELEASES / build
    return {
        "PATH": f"{folder}/.venv/bin:{folder}/node_modules/.bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin",
        "HOME": "/var/cache/app",
        "USER": "app",
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "RELEASE": source_of(build),
    }


def environment(release: Release) -> dict[str, str]:
    values = base_environment(release["build"])
    values.update(HOST="127.0.0.1", SITE_URL=release["site"], SECRET_KEY=release["secret_key"])
    if mysql := release["servers"]["mysql"]:
        values["DATABASE_URL"] = values["MYSQL_URL"] = url("mysql", mysql)
        values.update(MYSQL_HOST=mysql["host"], MYSQL_PORT=mysql["port"], MYSQL_DATABASE=mysql["name"])
        values.update(MYSQL_USER=mysql["user"], MYSQL_PASSWORD=mysql["password"])
    if postgresql := release["servers"]["postgresql"]:
        values["DATABASE_URL"] = values["POSTGRESQL_URL"] = url("postgresql", postgresql)
        values.update(PGHOST=postgresql["host"], PGPORT=postgresql["port"], PGDATABASE=postgresql["name"])
        values.update(PGUSER=postgresql["user"], PGPASSWORD=postgresql["password"])
    if redis := release["servers"]["redis"]:
        values["REDIS_URL"] = url("redis", redis)
    if release["memcached"]:
        values["MEMCACHED_SERVERS"] = ",".join(release["memcached"].split())
    if release["mail_from"]:
        values.update(MAIL_FROM=release["mail_from"], SMTP_URL="smtp://127.0.0.1:25")
    return values | release["environment"]
