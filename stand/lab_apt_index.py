"""Imported by python3-apt on a node, and so by Ansible's apt module: see fetch-index.sh.

The index is fetched for every question that the installed packages cannot answer.
"""

import functools
import glob
import subprocess

import apt_pkg
from apt.cache import Cache
from apt.debfile import DebPackage

_open, _look_up, _iterate = Cache.open, Cache.__getitem__, Cache.__iter__
_check_dependencies = DebPackage.check


@functools.cache
def _fetch_index():
    subprocess.run("/usr/local/lib/cm-lab/fetch-index", capture_output=True)


def _ensure_index(cache):
    if not cache.has_index:
        _fetch_index()
        cache.open()


def _open_for_a_release(cache, progress=None):
    if apt_pkg.config.find("APT::Default-Release"):
        _fetch_index()
    cache.has_index = bool(glob.glob("/var/lib/apt/lists/*_Packages*"))
    _open(cache, progress)


def _look_up_a_new_name(cache, name):
    if name not in cache:
        _ensure_index(cache)
    return _look_up(cache, name)


def _iterate_for_a_wildcard(cache):
    _ensure_index(cache)
    return _iterate(cache)


def _check_a_deb_file(package, *arguments, **named):
    _ensure_index(package._cache)
    return _check_dependencies(package, *arguments, **named)


Cache.open = _open_for_a_release
Cache.__getitem__ = _look_up_a_new_name
Cache.__iter__ = _iterate_for_a_wildcard
DebPackage.check = _check_a_deb_file
