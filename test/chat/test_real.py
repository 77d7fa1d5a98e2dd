import asyncio
import os
import re
import subprocess
import unittest
import urllib.request
from pathlib import Path
from typing import ClassVar

from scene import PROGRAM, Scene

CACHE = os.environ.get("LIPARI_CACHE") or str(
    Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lipari")
)
DEPLOYING = 600


@unittest.skipUnless(os.geteuid() == 0, "local machines need root")
class RealMachines(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_CACHE": CACHE}

    def setUp(self) -> None:
        # A test that fails must leave no machine either.
        self.addCleanup(subprocess.run, [PROGRAM, "down", "site", "--yes"], env=self.home.env, capture_output=True)

    async def check_site(self, title: str) -> None:
        result = await self.operator.expect("is ready|did not finish", DEPLOYING)
        url = re.search(r"http://\S+", result)
        assert url, result
        with urllib.request.urlopen(url.group()) as page:
            self.assertIn(f"<title>{title}</title>", page.read().decode())

    async def test_forms_deploy_a_site(self) -> None:
        op = self.operator
        stage = await op.submit(await op.run("deploy", {"target": "local"}), {"front": "wordpress"})
        stage = await op.submit(await op.accept_until(stage, "What is this deployment called?"), {"name": "site"})
        review = await op.submit(stage, {"wordpress.title": "By forms", "wordpress.internet_access": "false"})
        await op.submit(review, {"confirm": "1"})
        await self.check_site("By forms")
        await op.submit(await op.run("down", {"name": "site"}), {"confirm": "1"})
        await op.expect("site is removed")

    async def test_plain_chat_deploys_a_site(self) -> None:
        say = self.operator.say
        await say("deploy wordpress on local")
        await say("defaults")
        await say("back", "called")
        await say("site")
        await say("set title By chat", "is now")
        await say("set internet_access false", "is now")
        await say("yes", "Deploying site")
        await self.check_site("By chat")
        await say("down site")
        await say("yes")
        await self.operator.expect("site is removed")


@unittest.skipUnless(os.geteuid() == 0 and os.environ.get("LIPARI_TEST_FULL"), "needs root, and LIPARI_TEST_FULL=1")
class RealRepair(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_CACHE": CACHE}
    flags = ("--check-every", "3s")

    async def test_a_stopped_service_is_told_of_and_repaired(self) -> None:
        op = self.operator
        self.addCleanup(subprocess.run, [PROGRAM, "down", "site", "--yes"], env=self.home.env, capture_output=True)
        services = "services: {wordpress: {set: {title: Mended, internet_access: false}}}"
        await op.say(f"design\nname: site\ntarget: local\nrepair: automatic\n{services}", "Go ahead")
        await op.say("yes")
        url = re.findall(r"http://\S+", await op.expect("is ready|did not finish", DEPLOYING))[0]
        await asyncio.to_thread(self.home.run, "ssh", "site", "mariadb", "--", "systemctl", "stop", "mariadb")
        await op.expect("site is unhealthy: .*mariadb-1", DEPLOYING)
        await op.expect("site is healthy again, after an automatic repair", DEPLOYING)
        await op.say("logs site", "by automatic repair")
        with urllib.request.urlopen(url) as page:
            self.assertIn("<title>Mended</title>", page.read().decode())
        self.assertEqual(sum("is unhealthy" in m.body for m in op.heard), 1)
