"""Records data/events/site.yml with the installed ansible-core: python tests/record_events.py"""

import json
from importlib import metadata

from support import ROOT

from lab.ansible.runner import Ansible, Orders
from lab.nodes.stand import temporary_stand

FOLDER = ROOT / "tests/data/events"
# They only name the machine or the run.
DROPPED = ("uuid", "playbook", "playbook_uuid", "play_uuid", "remote_addr", "pid", "created")

with temporary_stand("record") as stand:
    stand.reset(["node1", "node2"])
    environment = stand.environment() | {"ANSIBLE_DIFF_ALWAYS": "True"}
    run = Ansible(FOLDER, environment).run(Orders(["site.yml"]))
    scratch = str(stand.folder.path)

lines = [json.dumps({"note": note}) for note in run.notes]
for event in run.events:
    data = {key: value for key, value in event.get("event_data", {}).items() if key not in DROPPED}
    kept = {"event": event["event"], "event_data": data, "stdout": event.get("stdout", "")}
    lines.append(json.dumps(kept))
text = "\n".join(lines).replace(f"{FOLDER}/", "").replace(scratch, "STAND")
(FOLDER / f"ansible-core-{metadata.version('ansible-core')}.jsonl").write_text(f"{text}\n")
