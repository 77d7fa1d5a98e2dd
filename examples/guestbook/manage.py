#!/usr/bin/python3
"""The guest book's migration, worker and timed job."""

import os
import sys
import time
from contextlib import closing
from pathlib import Path

import psycopg2


def query(sql: str, *values: str) -> list[tuple[str, ...]]:
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as database, database, database.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


def migrate() -> None:
    query("CREATE TABLE IF NOT EXISTS entries (id serial PRIMARY KEY, text text NOT NULL, words integer)")


def count() -> None:
    while True:
        query("UPDATE entries SET words = cardinality(string_to_array(text, ' ')) WHERE words IS NULL")
        time.sleep(2)


def export() -> None:
    lines = [f"{text}\n" for (text,) in query("SELECT text FROM entries ORDER BY id")]
    Path("exports/entries.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    {"migrate": migrate, "count": count, "export": export}[sys.argv[1]]()
