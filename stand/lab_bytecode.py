"""Keeps the bytecode of what Python imports from a zip file. Only on a node with systemd.

Ansible sends every module as a zip of sources, and compiling them is half of a short task. Light
nodes go without, since the lesson times Ansible as it comes.
"""

import marshal
import os
import zipimport
from _imp import source_hash

_compile = zipimport._compile_source


def _compile_once(path, source):
    folder = f"/run/cm-lab-bytecode/{os.geteuid()}"
    name = path.rpartition(".zip/")[2].encode()
    kept = f"{folder}/{source_hash(0, name + source).hex()}"
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        if os.stat(folder).st_uid != os.geteuid():
            return _compile(path, source)
        if not os.path.exists(kept):
            with open(f"{kept}.{os.getpid()}", "wb") as draft:
                marshal.dump(_compile(path, source), draft)
            os.replace(draft.name, kept)
        with open(kept, "rb") as file:
            return marshal.loads(file.read())
    except OSError:
        return _compile(path, source)


zipimport._compile_source = _compile_once
