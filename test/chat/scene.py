"""A home of its own, with "lipari serve --chat" running in it."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Awaitable
from pathlib import Path
from typing import ClassVar

from slixmpp.exceptions import IqError

from client import PATIENCE, Account, Person

PROGRAM = os.environ["LIPARI_PROGRAM"]


def design(name: str, services: str = "wordpress: {}") -> str:
    return f"version: 1\nname: {name}\ntarget: simulated\nservices:\n  {services}\n"


class Home:
    def __init__(self, settings: dict[str, str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="lipari-chat-"))
        self.folder.chmod(0o755)
        self.server: subprocess.Popen[str] | None = None
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "LIPARI_HOME": str(self.folder / "home"),
            "LIPARI_SIMULATED_PACE": "0",
            "GORACE": f"log_path={self.folder}/race atexit_sleep_ms=0",
        } | settings

    def run(self, *args: str, status: int = 0) -> str:
        done = subprocess.run([PROGRAM, *args], env=self.env, capture_output=True, text=True, timeout=5 * PATIENCE)
        assert done.returncode == status, f"{args} exited with {done.returncode}: {done.stderr}"
        return done.stderr if status else done.stdout

    def add_user(self, name: str, *flags: str) -> Account:
        return Account(**json.loads(self.run("chat", "add-user", name, "--json", *flags)))

    def serve(self, *flags: str) -> None:
        with (self.folder / "serve.log").open("a") as log:
            command = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--chat", "--check-every", "0", *flags]
            self.server = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.server.stdout and self.server.stdout.readline(), (self.folder / "serve.log").read_text()

    def stop(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.communicate(timeout=PATIENCE)
            self.server = None

    def remove(self) -> None:
        self.stop()
        races = [report.read_text() for report in self.folder.glob("race.*")]
        shutil.rmtree(self.folder)
        assert not races, "\n".join(races)


class Scene(unittest.IsolatedAsyncioTestCase):
    """The tests of one class share a server. Each has an operator of its own."""

    settings: ClassVar[dict[str, str]] = {}
    flags: ClassVar[tuple[str, ...]] = ()
    home: ClassVar[Home]
    first: ClassVar[Account]

    @classmethod
    def setUpClass(cls) -> None:
        cls.home = Home(cls.settings)
        cls.addClassCleanup(cls.home.remove)
        cls.first = cls.home.add_user("first")
        cls.home.serve(*cls.flags)

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().slow_callback_duration = PATIENCE
        self.operator = await self.connect(self.home.add_user(self.id().rpartition(".test_")[2][:60]))

    async def connect(self, account: Account) -> Person:
        person = Person(account)
        self.addAsyncCleanup(person.leave)
        await person.connect()
        return person

    async def deploy(self, name: str, services: str = "wordpress: {}") -> None:
        await self.operator.say("design\n" + design(name, services), "Go ahead")
        await self.operator.say("yes", "Deploying")
        await self.operator.expect("is ready")

    async def refusal(self, request: Awaitable[object]) -> str:
        with self.assertRaises(IqError) as raised:
            await request
        return str(raised.exception.condition)
