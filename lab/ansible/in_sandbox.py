"""Runs in the sandbox container: one run of Ansible, from a request to its result as JSON."""

import json
import os
import sys
from pathlib import Path

from lab.ansible.runner import CALLBACKS, Orders, run_ansible
from lab.core.errors import LabError

if __name__ == "__main__":
    arguments, seconds, orders = json.loads(sys.argv[1])
    try:
        run = run_ansible(
            arguments,
            Path.cwd(),
            dict(os.environ),
            seconds,
            callbacks=CALLBACKS,
            orders=Orders(**orders),
        )
        print(json.dumps(vars(run)))
    except LabError as error:
        print(json.dumps({"error": error.key, "values": error.values}))
