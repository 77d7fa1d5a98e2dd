"""A guest book, as a WSGI application."""

import html
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs

from manage import query

PAGE = """<!doctype html>
<meta charset="utf-8">
<title>Guest book</title>
<h1>{greeting}</h1>
<form method="post"><input name="text" aria-label="Your entry" required> <button>Sign</button></form>
<ul>{entries}</ul>
<p>Release {release}</p>
"""


def application(request: dict[str, Any], respond: Callable[[str, list[tuple[str, str]]], object]) -> list[bytes]:
    if request["PATH_INFO"] == "/health":
        query("SELECT 1 FROM entries LIMIT 1")
        respond("200 OK", [("Content-Type", "text/plain")])
        return [b"healthy\n"]
    if request["REQUEST_METHOD"] == "POST":
        for text in parse_qs(request["wsgi.input"].read(4096).decode(errors="replace")).get("text", []):
            query("INSERT INTO entries (text) VALUES (%s)", text)
    rows = query("SELECT text, coalesce(words::text, '?') FROM entries ORDER BY id DESC LIMIT 20")
    entries = "".join(f"<li>{html.escape(text)} ({words} words)</li>" for text, words in rows)
    respond("200 OK", [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")])
    greeting = html.escape(os.environ["GREETING"])
    return [PAGE.format(greeting=greeting, entries=entries, release=os.environ["RELEASE"]).encode()]
