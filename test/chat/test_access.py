import dataclasses
import os
import signal

from client import COMMANDS, PATIENCE
from scene import Home, Scene, design


class Access(Scene):
    async def test_a_stranger_learns_nothing(self) -> None:
        stranger = await self.connect(self.home.add_user("stranger"))
        listing = self.home.folder / "home/chat/users.json"
        listing.write_text(listing.read_text().replace("stranger@", "someone-else@"))
        stranger.send_xml("<body>help</body>")
        stranger.send_xml("<body>help</body>", f"xmlns:x='urn:example' x:from='{self.operator.account.jid}'")
        stranger.xmpp.send_presence(pto=self.first.assistant, ptype="subscribe")
        for request in (stranger.nodes(), stranger.run("deployments"), stranger.run("no-such-node")):
            self.assertEqual(await self.refusal(request), "service-unavailable")
        await self.operator.say("review", "No question")
        self.assertEqual(stranger.heard, [])
        self.assertNotIn("subscribed", "".join(stranger.stanzas))

    async def test_a_viewer_only_looks(self) -> None:
        await self.deploy("seen")
        viewer = await self.connect(self.home.add_user("viewer", "--role", "viewer"))
        await viewer.say("status seen", "is ready")
        self.assertEqual(await viewer.nodes(), {"catalog", "deployments", "status", "graph", "logs", "why"})
        for words in ("down seen", "deploy", "scale seen wordpress 2", "stop seen", "drafts", "report seen to a@b"):
            await viewer.say(words, "only an operator")
        for node in ("deploy", "design", "change", "down"):
            self.assertEqual(await self.refusal(viewer.run(node, {"name": "seen"})), "forbidden")

    async def test_a_role_changes_in_the_middle_of_a_dialogue(self) -> None:
        await self.operator.say("design\n" + design("demoted"), "Go ahead")
        viewer = await self.connect(self.home.add_user(self.operator.account.jid, "--role", "viewer"))
        await viewer.say("yes", "did not understand")
        self.home.run("chat", "remove-user", viewer.account.jid)
        self.assertNotIn(viewer.account.jid, self.home.run("chat", "list-users"))

    async def test_nobody_continues_the_command_of_another(self) -> None:
        review = await self.operator.run("design", {"design": design("mine")})
        other = await self.connect(self.first)
        self.assertEqual(await self.refusal(other.submit(review, {"confirm": "1"})), "bad-request")
        self.assertEqual((await self.operator.submit(review, action="cancel")).status, "canceled")

    async def test_late_replayed_and_forwarded_messages_start_nothing(self) -> None:
        op, yes = self.operator, "<body>yes</body>"
        op.send_xml(yes, "type='chat' id='once'")
        await op.expect("did not understand")
        await op.say("design\n" + design("unstarted"), "Go ahead")
        op.send_xml(yes, "type='chat' id='once'")
        inner = f"<message xmlns='jabber:client' from='{op.account.jid}'>{yes}</message>"
        forwarded = f"<forwarded xmlns='urn:xmpp:forward:0'>{inner}</forwarded>"
        op.send_xml(yes + forwarded)
        op.send_xml(f"<received xmlns='urn:xmpp:carbons:2'>{forwarded}</received>")
        op.send_xml(yes + "<replace xmlns='urn:xmpp:message-correct:0' id='once'/>")
        op.send_xml(yes + "<delay xmlns='urn:xmpp:delay' stamp='2020-01-01T00:00:00Z'/>")
        await op.expect("arrived late")
        await op.say("review", "Plan: deploy unstarted")

    async def test_malformed_and_oversized_stanzas_leave_it_answering(self) -> None:
        op = self.operator
        op.send_xml("<a xmlns='urn:example'>" + "<message>" * 100 + "</message>" * 100 + "</a>")
        op.send_xml("<body><b/></body><error code='x'/>", "type='error'")
        for payload in (
            f"<command xmlns='{COMMANDS}'/>",
            f"<command xmlns='{COMMANDS}' node='deploy' action='leap'/>",
            f"<command xmlns='{COMMANDS}' node='status'><x xmlns='jabber:x:data'><field><value><x/></value></field>"
            "</x></command>",
            "<query xmlns='urn:example'><iq/></query>",
        ):
            op.xmpp.send(f"<iq type='set' id='odd' to='{self.first.assistant}'>{payload}</iq>")
        await op.say("x" * 200_000, "too long")
        answer = await op.run("status", {"name": "y" * 200_000})
        self.assertLess(len(answer.text), 20_000)
        await op.say("help", "deploy")
        self.assertNotIn("waiting for its server", (self.home.folder / "serve.log").read_text())


class OwnServer(Scene):
    """The private server of one home stands in for a user's own."""

    async def test_an_account_logs_in_over_verified_tls(self) -> None:
        bot = self.home.add_user("bot")
        home = Home({"LIPARI_CHAT_PASSWORD": "wrong"})
        self.addCleanup(home.remove)
        flags = ["--chat-account", bot.jid, "--chat-server", f"{bot.host}:{bot.port}"]
        serve = ["serve", "--listen", "127.0.0.1:0", "--chat", *flags]
        self.assertIn("unknown authority", home.run(*serve, status=1))
        self.assertIn("refused the name or the password", home.run(*serve, "--chat-ca", bot.ca_file, status=1))
        password = home.folder / "password"
        password.write_text(bot.password + "\r\n")
        home.serve(*flags, "--chat-ca", bot.ca_file, "--chat-password-file", str(password))
        home.run("chat", "add-user", self.first.jid)
        person = await self.connect(dataclasses.replace(self.first, assistant=bot.jid + "/lipari"))
        await person.submit(await person.run("design", {"design": design("own")}), {"confirm": "1"})
        await person.expect("is ready")


class Outage(Scene):
    async def test_chat_comes_back_after_its_server_is_killed(self) -> None:
        await self.operator.say("design\n" + design("outlasting"), "Go ahead")
        os.kill(int((self.home.folder / "home/xmpp/process.lock").read_text().split()[0]), signal.SIGKILL)
        await self.operator.xmpp.wait_until("disconnected", PATIENCE)
        person = await self.connect(self.operator.account)
        await person.until_served()
        await person.say("yes", "Deploying outlasting")
        await person.expect("is ready")
