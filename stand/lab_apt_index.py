"""Imported by python3-apt on a node, and so by Ansible's apt module: see fetch-index.sh."""

import subprocess

from apt.cache import Cache

_look_up = Cache.__getitem__


def _look_up_or_fetch(cache, name):
    try:
        return _look_up(cache, name)
    except KeyError:
        if subprocess.run("/usr/local/lib/cm-lab/fetch-index", capture_output=True).returncode:
            raise
    cache.open()
    return _look_up(cache, name)


Cache.__getitem__ = _look_up_or_fetch
