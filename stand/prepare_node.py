"""Makes the mounts that systemd needs and a node may not make. Runs in the helper container.

The helper sees the node's processes, which are paused, and has files of its own. Once it has
entered the node's files it starts and imports nothing, since root on the node can replace those.

With --keep-cgroups, the engine has already made them writable.
"""

import contextlib
import ctypes
import os
import sys

CGROUPS = "/sys/fs/cgroup"
# With these a node arranges its own processes. The other files beside them are its limits.
DELEGATED = ("cgroup.procs", "cgroup.threads", "cgroup.subtree_control")
ENGINES_FILES = ("/etc/hosts", "/etc/hostname", "/etc/resolv.conf")
NETWORK_SETTINGS = "/proc/sys/net"
BOOT_ID = "/dev/cm-lab-boot-id"
PREPARED = "/dev/cm-lab-prepared"
BOOTED_BEFORE = "/var/lib/cm-lab-booted"
READ_ONLY, NO_PROGRAMS, REMOUNT, BIND = 1, 2 | 4 | 8, 32, 4096
DETACH = 2

libc = ctypes.CDLL(None, use_errno=True)


def require_success(result, action):
    if result:
        raise OSError(f"cannot {action}: {os.strerror(ctypes.get_errno())}")


def mount(source, target, flags):
    result = libc.mount(source.encode(), target.encode(), b"cgroup2", ctypes.c_ulong(flags), None)
    require_success(result, f"mount {target}")


def unmount(target):
    require_success(libc.umount2(target.encode(), DETACH), f"unmount {target}")


def enter_node():
    handles = [os.open(f"/proc/1/ns/{name}", os.O_RDONLY) for name in ("cgroup", "mnt")]
    for handle in handles:
        require_success(libc.setns(handle, 0), "enter the node")


def mount_cgroups():
    unmount(CGROUPS)
    mount("cgroup2", CGROUPS, NO_PROGRAMS)
    # Only the host's root cgroup lacks this file, and all nodes would share that one.
    if not os.access(f"{CGROUPS}/cgroup.type", os.W_OK):
        unmount(CGROUPS)
        raise OSError("the engine gave the node no cgroup v2 of its own")


def lock_limits():
    """The kernel does it too, but only where the host mounts its cgroups with nsdelegate."""
    for entry in os.scandir(CGROUPS):
        if entry.is_file() and entry.name not in DELEGATED:
            mount(entry.path, entry.path, BIND)
            mount(entry.path, entry.path, BIND | REMOUNT | READ_ONLY | NO_PROGRAMS)


def free_engines_files():
    """They are mounts, which nothing can rename over. A playbook's edits outlast a restart."""
    for path in ENGINES_FILES:
        with open(path, "rb") as file:
            content = file.read()
        unmount(path)
        if not os.path.exists(BOOTED_BEFORE):
            with open(path, "wb") as file:
                file.write(content)
            os.chmod(path, 0o644)


def open_network_settings():
    """They are the node's own. AppArmor still refuses them, and the lab calls that its limit."""
    with contextlib.suppress(OSError):
        mount(NETWORK_SETTINGS, NETWORK_SETTINGS, BIND)
        mount(NETWORK_SETTINGS, NETWORK_SETTINGS, BIND | REMOUNT | NO_PROGRAMS)


def create(path):
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o644))


def prepare():
    enter_node()
    if "--keep-cgroups" not in sys.argv:
        mount_cgroups()
    lock_limits()
    free_engines_files()
    open_network_settings()
    # Ansible's reboot waits for the boot id to change, and the kernel shows the host's.
    create(BOOT_ID)
    mount(BOOT_ID, "/proc/sys/kernel/random/boot_id", BIND)
    create(PREPARED)


if __name__ == "__main__":
    status = 1
    try:
        prepare()
        status = 0
    except Exception as error:  # A traceback would import modules, and from the node.
        print(error, flush=True)
    finally:
        os._exit(status)
