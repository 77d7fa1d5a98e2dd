#!/usr/bin/python3
"""Runs a TOSCA operation's Ansible playbook on this machine.

Standard input holds its inputs as a JSON object. LIPARI_FILE is the playbook, and LIPARI_OUTPUTS
holds KEY=NAME words: what the playbook gives to set_stats as NAME is the output KEY.
LIPARI_OPTIONAL holds the keys that may be left empty.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CALLBACK = """
import json, os
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lipari_outputs"

    def v2_playbook_on_stats(self, stats):
        values = {}
        for group in stats.custom.values():
            values.update(group)
        with open(os.environ["LIPARI_STATS"], "w") as file:
            json.dump({"values": values, "hosts": len(stats.processed)}, file, default=str)
"""


def as_text(value: object) -> object:
    """Marks text so that Ansible does not take it for a template."""
    if isinstance(value, str):
        return {"__ansible_unsafe": value}
    if isinstance(value, list):
        return [as_text(item) for item in value]
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    return value


def play(folder: Path, inputs: object) -> dict[str, object]:
    (folder / "inputs.json").write_text(json.dumps(as_text(inputs)))
    (folder / "lipari_outputs.py").write_text(CALLBACK)
    stats = folder / "stats.json"
    settings = {
        "ANSIBLE_CALLBACK_PLUGINS": str(folder),
        "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
        "ANSIBLE_PIPELINING": "true",
        "ANSIBLE_NOCOLOR": "true",
        "LIPARI_STATS": str(stats),
    }
    command = ["ansible-playbook", "-i", "localhost,", "-c", "local", "-e", f"@{folder}/inputs.json", os.environ["LIPARI_FILE"]]
    ended = subprocess.run(command, cwd=os.environ["LIPARI_FOLDER"], env=os.environ | settings, stdin=subprocess.DEVNULL, check=False)
    if ended.returncode != 0:
        sys.exit(ended.returncode)
    result = json.loads(stats.read_text())
    if result["hosts"] == 0:
        sys.exit('the playbook ran no task; its plays must say "hosts: all"')
    return dict(result["values"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        values = play(Path(folder), json.load(sys.stdin))
    with open(os.environ["LIPARI_OUTPUT"], "a", encoding="utf-8") as results:
        for pair in os.environ["LIPARI_OUTPUTS"].split():
            key, name = pair.split("=")
            if name not in values and key not in os.environ.get("LIPARI_OPTIONAL", "").split():
                sys.exit(f"the playbook did not give its output {name} to set_stats")
            value = values.get(name, "")
            text = value.rstrip("\n") if isinstance(value, str) else json.dumps(value)
            if "\n" in text:
                sys.exit(f"the output {name} has several lines; encode it, for example with b64encode")
            results.write(f"{key}={text}\n")


if __name__ == "__main__":
    main()
