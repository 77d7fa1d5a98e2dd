import asyncio
import shutil
from typing import ClassVar

from scene import Scene, design

CACHED = "wordpress: {}\n  varnish: {}"


class Upkeep(Scene):
    async def test_values_secrets_and_operations(self) -> None:
        say, expect = self.operator.say, self.operator.expect
        await self.deploy("blog", CACHED)
        await say("variables blog", "wordpress.title = ")
        await say("set title Renamed", 'change value wordpress.title .* to "Renamed"')
        await say("yes", "Changing blog")
        await expect("is ready")

        secret = "wordpress.database.password"
        before = self.home.run("secret", "blog", secret)
        await say("rotate blog", secret)
        await say("rotate blog wordpress.title", "cannot rotate")
        await say("yes", "did not understand")
        await say(f"Rotate blog {secret}.", "(?s)a new secret.*Go ahead")
        await say("yes", "Changing blog")
        await expect("is ready")
        self.assertNotEqual(self.home.run("secret", "blog", secret), before)

        await say("run blog", "run blog varnish purge")
        await say("run blog varnish purge", "(?s)Plan: Running purge.*Go ahead")
        await say("yes", "Running purge")
        await expect("Running purge.*: done")
        await say("repair blog", "nothing to repair")
        await say("update blog", "components already")
        await say("design\n" + design("blog", CACHED) + "repair: automatic", "change setting repair")

    async def test_a_backup_is_restored_only_with_consent(self) -> None:
        say, expect = self.operator.say, self.operator.expect
        await self.deploy("saved")
        await say("restore saved", "There is no backup")
        await say("backup saved", "(?s)Plan: Backing up saved.*Go ahead")
        await say("yes", "Backing up")
        await expect("Keep a copy elsewhere")
        backup = (await say("backups saved")).split()[1]
        await say(f"restore saved from {backup}", "DESTROYS DATA")
        await say("yes", "nothing was started")
        await say("yes, destroy data", "Restoring saved")
        await expect("Restoring saved.*: done")

    async def test_a_repacking_is_offered(self) -> None:
        say = self.operator.say
        await self.deploy("loose", CACHED + "\nplacement: {apart: [wordpress, varnish, mariadb]}")
        await say("repack loose", "No cheaper placement")
        await say("design\n" + design("loose", CACHED), 'Re-packing would save.*say "repack"')
        await say("repack", "(?s)remove machine.*against")
        await say("yes", "Changing loose")
        await self.operator.expect("is ready")

    async def test_cancel_keeps_a_draft_that_was_resumed(self) -> None:
        say = self.operator.say
        await say("deploy wordpress on simulated")
        await say("2")
        await say("deploy varnish on simulated", "earlier answers are kept")
        await say("cancel", r"changed\.$")
        draft = (await say("drafts", "touched")).partition(":")[0]
        await say(f"resume {draft}")
        await say("cancel", "The draft stays")
        await say(f"discard {draft}", "discarded")
        self.assertNotIn(draft, await say("drafts"))


class Stopping(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_SIMULATED_PACE": "1000"}

    async def test_anothers_run_is_watched_and_stopped_only_after_a_yes(self) -> None:
        other, say = await self.connect(self.first), self.operator.say
        await other.say("design\n" + design("held"), "Go ahead")
        await other.say("yes", "Deploying")
        await say("repair held", 'being changed by first@.*"watch held"')
        await say("stop held", "(?s)started by first@.*Stop it")
        await say("no", "Nothing was changed")
        await say("status held", "is changing")
        await say("stop held", "Stop it")
        await say("yes", "Stopping")
        await other.expect("did not finish .cancelled")


class Rollback(Scene):
    settings: ClassVar[dict[str, str]] = {"LIPARI_SIMULATED_FAIL": "wordpress-1"}

    async def test_a_failed_change_is_followed_into_its_rollback(self) -> None:
        operator, file = self.operator, self.home.folder / "fragile.yaml"
        file.write_text(design("fragile"))
        del self.home.env["LIPARI_SIMULATED_FAIL"]  # Only the server, which runs already, is to fail.
        await asyncio.to_thread(self.home.run, "up", str(file), "--yes")
        await operator.say("variables fragile")
        await operator.say("set title Doomed", "Go ahead")
        await operator.say("yes")
        await operator.expect("previous values are being put back")
        await operator.expect("Putting back the previous values of fragile")


class Alerts(Scene):
    flags = ("--check-every", "1s")

    async def test_operators_and_the_room_are_told_once_and_viewers_are_not(self) -> None:
        op, room = self.operator, "ops@" + self.first.rooms
        viewer = await self.connect(self.home.add_user("viewer", "--role", "viewer"))
        await self.deploy("watched", "wordpress: {}\nrepair: automatic")
        await op.say(f"report watched to {room}", "now reports")
        await viewer.join(room, "viewer")
        await asyncio.to_thread(shutil.rmtree, self.home.folder / "home/simulated")
        await op.expect("(?s)watched needs a person.*would lose data")
        await op.say("alerts", "needs a person")
        await op.say("repair watched", "DESTROYS DATA")
        await op.say("yes, destroy data", "Changing")
        for person in (op, viewer):
            await person.expect("watched is healthy again")
            told = [m.in_room for m in person.heard if m.body.startswith("watched is unhealthy: m1 is lost")]
            self.assertEqual(told, [person is viewer])
        await op.say("alerts", "no open alert")
