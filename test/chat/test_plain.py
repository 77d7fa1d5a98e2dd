import asyncio
import ssl
import time
import urllib.parse
import urllib.request
from typing import ClassVar

from scene import Scene, design


class PlainChat(Scene):
    async def test_a_site_is_designed_scaled_and_removed(self) -> None:
        say = self.operator.say
        await say("deplyo wordpress", 'did you mean "deploy"')
        await say("deploy wordpres", 'did you mean "wordpress"')
        await say("deploy wordpress on simulatd", 'did you mean "simulated"')
        await say("  Deploy   “WordPress” on simulated. ", "How many replicas")
        await say("many", "give a whole number")
        await say("1.", r"1\. ")
        await say("Back", "How many replicas")
        await say("defaults", "Plan: deploy wordpress")
        await say("back", "What is this deployment called")
        await say("Blog.", r"(?s)Plan: deploy blog \(simulated\).*a month")
        await say("set title “Ann’s <café>.”", "is now")
        await say("variables", "wordpress.title = Ann’s <café>. ")
        await say("ok", 'awaits "yes" or "no"')
        await say("Yes!", "Deploying blog")
        await self.operator.expect("is ready")
        await say("STATUS blog.", "is ready: 1 machine")
        await say("status blgo", 'did you mean "blog"')
        await say("logs blog", "by a_site_is.* [(]chat")
        await say("scale blog wordpress 1", "nothing to do")
        await say("scale blog wordpress 3", "Plan: change blog")
        await say("why", "2 more machines")
        await say("no", "Nothing was changed")
        await say("down blog", "with all its data")
        await say("y", "Removing")
        await self.operator.expect("is removed")
        self.assertNotIn("blog", await say("deployments"))

    async def test_the_picture_is_uploaded(self) -> None:
        await self.deploy("drawn")
        url = await self.operator.say("graph drawn", r"^https://(127\.0\.0\.1|localhost):")
        trust = ssl.create_default_context(cafile=self.first.ca_file)
        with urllib.request.urlopen(url, context=trust) as picture:
            self.assertRegex(picture.read().decode(), "(?s)<svg.*wordpress")

    async def test_losing_data_takes_its_own_consent(self) -> None:
        await self.deploy("lossy")
        await self.operator.say("design\n" + design("lossy", "apache: {}"), "DESTROYS DATA")
        await self.operator.say("yes", "nothing was started")
        await self.operator.say("Yes, destroy data.", "Changing")
        await self.operator.expect("is ready")

    async def test_a_yes_to_a_suggestion_does_not_start_the_waiting_plan(self) -> None:
        await self.deploy("precious")
        await self.deploy("scratch")
        await self.operator.say("down precious", "Remove it")
        for slip in ("down scrathc", "stauts scratch"):
            await self.operator.say(slip, "did you mean")
            await self.operator.say("yes", "(?s)precious.*Remove it")
        await self.operator.say("yes", "Removing precious")
        await self.operator.expect("is removed")

    async def test_a_plan_that_changed_is_shown_again(self) -> None:
        other = await self.connect(self.first)
        await other.say("design\n" + design("contested", "apache: {}"), "Plan: deploy")
        await self.deploy("contested")
        await other.say("yes", "(?s)plan has changed.*Plan: change")

    async def test_a_secret_goes_by_link_and_is_never_echoed(self) -> None:
        await self.operator.say("design\n" + design("linked"), "Go ahead")
        answer = await self.operator.say("set admin_password typed-in-chat-123", "works once")
        link, secret = answer.split()[-1], "entered-by-link-456"
        urllib.request.urlopen(link, urllib.parse.urlencode({"value": secret}).encode()).close()
        await self.operator.say("done", "Go ahead")
        await self.operator.say("variables", r"admin_password is secret \(given\)")
        await self.operator.say("yes")
        await self.operator.expect("is ready")
        self.assertEqual(self.home.run("secret", "linked", "wordpress.admin_password").strip(), secret)
        kept = "".join(self.operator.stanzas + [f.read_text() for f in self.home.folder.glob("home/chat/*")])
        self.assertNotRegex(kept, "typed-in-chat|entered-by-link")


class Restart(Scene):
    async def test_each_dialogue_carries_on(self) -> None:
        other = await self.connect(self.first)
        await self.operator.say("deploy wordpress on simulated", "How many replicas")
        await other.say("design\n" + design("kept"), "Go ahead")
        form = await other.run("design", {"design": design("formed")})
        self.assertEqual((await self.operator.say("drafts")).count("touched"), 1)
        self.home.stop()
        self.home.serve()
        operator, other = await self.connect(self.operator.account), await self.connect(self.first)
        await operator.say("2")
        await operator.say("defaults", "Plan: deploy wordpress")
        await other.say("yes", "Deploying kept")
        await other.expect("kept .* is ready")
        self.assertEqual((await other.submit(form, {"confirm": "1"})).status, "completed")
        await other.expect("formed .* is ready")


class Reports(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_SIMULATED_PACE": "1"}

    async def test_progress_is_one_message_corrected_at_a_bounded_rate(self) -> None:
        began = time.monotonic()
        await self.deploy("slow")
        first, *corrections = [m for m in self.operator.heard if m.body.startswith("Deploying")]
        self.assertEqual({m.replaces for m in corrections}, {first.id})
        self.assertLessEqual(len(corrections), (time.monotonic() - began) / 2 + 1)
        self.assertEqual(self.operator.heard[-1].replaces, "")

    async def test_a_room_hears_of_a_run_from_the_terminal_and_commands_nothing(self) -> None:
        room, file = "ops@" + self.first.rooms, self.home.folder / "shared.yaml"
        await self.operator.say(f"report shared to {room}", "now reports")
        await self.operator.join(room, "ops")
        file.write_text(design("shared"))
        await asyncio.to_thread(self.home.run, "up", str(file), "--yes")
        self.assertNotIn("admin_", await self.operator.expect("shared .* is ready"))
        self.assertTrue(self.operator.heard[-1].in_room)
        self.operator.xmpp.send_message(room + "/Lipari", "down shared", mtype="chat")
        self.operator.xmpp.send_message(room, "down shared", mtype="groupchat")
        await self.operator.expect("down shared")
        await self.operator.say("review", "No question or plan")


class Failures(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_SIMULATED_FAIL": "mariadb-1 active"}
    flags = ("--chat-room", "all@rooms.lipari.localhost")

    async def test_a_failure_is_a_new_message_to_the_person_and_the_room(self) -> None:
        await self.operator.say("report other to " + self.flags[1], "now reports")
        onlooker = await self.connect(self.first)
        await onlooker.join(self.flags[1], "onlooker")
        await self.operator.say("design\n" + design("doomed"), "Go ahead")
        await self.operator.say("yes")
        for person in (self.operator, onlooker):
            await person.expect("did not finish")
            self.assertEqual({m.replaces for m in person.heard if "A step of doomed" in m.body}, {""})
        await self.operator.say("logs doomed", "FAILED")
        await self.operator.say("retry doomed", "Go ahead")
