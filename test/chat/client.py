"""A person at a chat client."""

import asyncio
import contextlib
import re
import socket
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import slixmpp
from slixmpp.exceptions import IqError

PATIENCE = 120
COMMANDS = "http://jabber.org/protocol/commands"
FORMS = "{jabber:x:data}"

Values = dict[str, str | list[str]]


@dataclass
class Account:
    """What "lipari chat add-user --json" prints."""

    jid: str
    password: str
    host: str
    port: int
    ca_file: str
    assistant: str
    rooms: str
    role: str


@dataclass
class Heard:
    """A message that arrived."""

    id: str
    body: str
    replaces: str
    in_room: bool


@dataclass
class Stage:
    """One answer to an ad-hoc command."""

    node: str
    session: str
    status: str
    actions: list[str]
    title: str
    text: str
    types: dict[str, str] = field(default_factory=dict)
    values: Values = field(default_factory=dict)


def stage_of(command: Element) -> Stage:
    fields = list(command.iter(FORMS + "field"))
    fixed = [f.findtext(FORMS + "value", "") for f in fields if f.get("type") == "fixed"]
    stage = Stage(
        node=command.attrib["node"],
        session=command.attrib["sessionid"],
        status=command.attrib["status"],
        actions=[a.tag.partition("}")[2] for a in command.iterfind(f"{{{COMMANDS}}}actions/*")],
        title=command.findtext(f"{FORMS}x/{FORMS}title", ""),
        text="\n".join([note.text or "" for note in command.iter(f"{{{COMMANDS}}}note")] + fixed),
    )
    for f in fields:
        if name := f.get("var"):
            stage.types[name] = f.attrib["type"]
            stage.values[name] = [v.text or "" for v in f.iterfind(FORMS + "value")]
    return stage


class Person:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.heard: list[Heard] = []
        self.stanzas: list[str] = []
        self.unread: asyncio.Queue[Heard] = asyncio.Queue()
        self.xmpp = slixmpp.ClientXMPP(account.jid, account.password)
        self.xmpp.ca_certs = Path(account.ca_file)
        for plugin in ("xep_0004", "xep_0030", "xep_0050", "xep_0308"):
            self.xmpp.register_plugin(plugin)
        self.xmpp.add_event_handler("message", self.hear)
        self.xmpp.add_filter("in", self.record)

    async def connect(self) -> None:
        async with asyncio.timeout(PATIENCE):
            while not self.is_listening():
                await asyncio.sleep(0.2)
        self.xmpp.connect((self.account.host, self.account.port))
        await self.xmpp.wait_until("session_start", PATIENCE)
        self.xmpp.send_presence()

    async def leave(self) -> None:
        await self.xmpp.disconnect()

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((self.account.host, self.account.port)) == 0

    def record(self, stanza: slixmpp.ElementBase) -> slixmpp.ElementBase:
        self.stanzas.append(str(stanza))
        return stanza

    def hear(self, message: slixmpp.Message) -> None:
        heard = Heard(message["id"], message["body"], message["replace"]["id"], message["type"] == "groupchat")
        self.heard.append(heard)
        self.unread.put_nowait(heard)

    async def expect(self, pattern: str, patience: int = PATIENCE) -> str:
        """Reads messages until one matches."""
        try:
            async with asyncio.timeout(patience):
                while not re.search(pattern, body := (await self.unread.get()).body):
                    pass
                return body
        except TimeoutError:
            raise AssertionError(f"no {pattern!r} in {[h.body for h in self.heard[-5:]]}") from None

    async def say(self, text: str, answer: str = "") -> str:
        """Sends a message, and returns the next one, which must match."""
        self.xmpp.send_message(self.account.assistant, text, mtype="chat")
        body = await self.expect("")
        assert re.search(answer, body), f"{text!r} got {body!r}, not {answer!r}"
        return body

    def send_xml(self, children: str, attributes: str = "type='chat'") -> None:
        self.xmpp.send(f"<message to='{self.account.assistant}' {attributes}>{children}</message>")

    async def join(self, room: str, nickname: str) -> None:
        self.xmpp.send(f"<presence to='{room}/{nickname}'><x xmlns='http://jabber.org/protocol/muc'/></presence>")
        await self.xmpp["xep_0030"].get_info(jid=room, timeout=PATIENCE)

    async def nodes(self) -> set[str]:
        answer = await self.xmpp["xep_0030"].get_items(jid=self.account.assistant, node=COMMANDS, timeout=PATIENCE)
        return {node for _, node, _ in answer["disco_items"]["items"]}

    async def run(self, node: str, values: Values | None = None, action: str = "execute", session: str = "") -> Stage:
        form = self.xmpp["xep_0004"].make_form("submit")
        for name, value in (values or {}).items():
            lines = value.split("\n") if isinstance(value, str) else value
            form.add_field(var=name, ftype="list-multi", value=lines)
        answer = await self.xmpp["xep_0050"].send_command(
            self.account.assistant, node, action=action, payload=form, sessionid=session or None, timeout=PATIENCE
        )
        return stage_of(answer["command"].xml)

    async def submit(self, stage: Stage, changes: Values | None = None, action: str = "execute") -> Stage:
        return await self.run(stage.node, stage.values | (changes or {}), action, stage.session)

    async def accept_until(self, stage: Stage, title: str) -> Stage:
        for _ in range(20):
            if stage.title == title:
                return stage
            stage = await self.submit(stage)
        raise AssertionError(f"no form {title!r}; the last is {stage}")

    async def until_served(self) -> None:
        async with asyncio.timeout(PATIENCE):
            while True:
                with contextlib.suppress(IqError):
                    await self.nodes()
                    return
                await asyncio.sleep(0.2)
