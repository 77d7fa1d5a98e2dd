"""Fills an empty state folder: configuration, databases, the administrator and the catalog."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import settings

CATALOG = {"compute": ("nova", "/v2.1"), "image": ("glance", ""), "network": ("neutron", ""), "placement": ("placement", "")}


def manage(service: str, *arguments: str) -> None:
    """Run a service's management command."""
    program = f"import sys; from {service}.cmd.manage import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", program, "--config-file", settings.path(service), *arguments], check=True)


def keystone() -> None:
    """Make the administrator, and list the other services in the catalog."""
    manage("keystone", "db_sync")
    manage("keystone", "fernet_setup", "--keystone-user=root", "--keystone-group=root")
    manage(
        "keystone",
        "bootstrap",
        f"--bootstrap-password={settings.PASSWORD}",
        f"--bootstrap-region-id={settings.REGION}",
        f"--bootstrap-public-url={settings.IDENTITY}",
        f"--bootstrap-internal-url={settings.IDENTITY}",
    )
    with closing(sqlite3.connect(settings.STATE / "keystone.db")) as database, database:
        for kind, (service, suffix) in CATALOG.items():
            database.execute("INSERT INTO service (id, type, enabled, extra) VALUES (?, ?, 1, '{}')", (service, kind))
            address = f"http://127.0.0.1:{settings.PORTS[service]}{suffix}"
            database.executemany(
                "INSERT INTO endpoint (id, interface, service_id, url, region_id, enabled, extra)"
                " VALUES (?, ?, ?, ?, ?, 1, '{}')",
                [(service + side, side, service, address, settings.REGION) for side in ("public", "internal")],
            )


def glance() -> None:
    """Make the image service's tables."""
    manage("glance", "db_sync")


def nova() -> None:
    """Make the tables of the API and of two cells, the first for servers that find no host."""
    manage("nova", "api_db", "sync")
    manage("nova", "cell_v2", "map_cell0", "--database_connection", settings.url("nova_cell0"))
    manage("nova", "cell_v2", "create_cell", "--name", "cell1")
    manage("nova", "db", "sync")


def neutron() -> None:
    """Make the tables from the models, since SQLite cannot run the migrations."""
    # Importing Neutron patches threading, so it gets a process of its own.
    program = (
        "import sys, sqlalchemy; from neutron.db.migration.models import head;"
        " head.get_metadata().create_all(sqlalchemy.create_engine(sys.argv[1]))"
    )
    subprocess.run([sys.executable, "-c", program, settings.url("neutron")], check=True)


def main() -> None:
    """Do it all, the services side by side."""
    settings.write()
    for service in ("glance", "neutron", "nova"):
        folders = [Path(f"/etc/{service}"), Path(f"/usr/share/{service}-common")]
        paste = next(file for folder in folders for file in folder.glob("*api-paste.ini"))
        shutil.copy(paste, settings.STATE / f"{service}-paste.ini")
    for name in (*settings.PORTS, "nova_api", "nova_cell0"):
        with closing(sqlite3.connect(settings.STATE / f"{name}.db")) as database:
            database.execute("PRAGMA journal_mode=WAL")
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(step) for step in (keystone, glance, nova, neutron)]:
            job.result()


if __name__ == "__main__":
    main()
