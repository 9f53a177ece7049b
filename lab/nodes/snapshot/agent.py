"""Runs on a node, as root, sent over SSH: prints its state as JSON lines. It writes nothing.

With paths and units as arguments it reads only those.

Hashing the whole image would take seconds. A write always moves a file's ctime, which a user
cannot set, so contents are read only where it has moved since the node started, and in /etc.
"""

import contextlib
import hashlib
import json
import os
import stat
import sys
import time

UNLISTED = ("/proc", "/sys", "/dev")
TEXT_LIMIT = 64 << 10
TEXT_BUDGET = 16 << 20
# Packages and databases, which would use the budget up.
BULK = ("/usr/share/", "/usr/lib/", "/var/lib/", "/var/cache/")
# Large, and rewritten by every update.
UNREAD = ("/var/lib/apt/lists/", "/var/cache/apt/", "/run/log/journal/")
# A host with SELinux gives one to every file, and changes it with no write by a playbook.
HOSTS_LABEL = "security.selinux"
# A listening socket's state, by protocol.
LISTENING = {"tcp": "0A", "udp": "07"}
BOOTS = "/dev/cm-lab-boots"
LIST_TRIGGERS = "systemctl list-units --plain --no-legend --state=active --type=timer,socket,path"
# systemd takes 4 ms to show a unit, so those that are no service of anybody's are left out.
LIST_SERVICES = """systemctl list-units --plain --no-legend --all --type=service | awk '
$3 != "inactive" || $2 == "loaded" && $1 !~ /^(systemd-|initrd-|modprobe@)/ { print $1 }'"""
LIST_FIREWALL = """nft --stateless list ruleset
[ -z "$(cat /proc/net/ip_tables_names)" ] || iptables-legacy-save
[ -z "$(cat /proc/net/ip6_tables_names)" ] || ip6tables-legacy-save"""
UNIT_PROPERTIES = (
    "Id,Names,SubState,ActiveState,Result,UnitFileState,InvocationID,NRestarts,TriggeredBy,"
    "FragmentPath,EnvironmentFiles,ExecStart,ExecReload,InactiveExitTimestamp,Type"
)


def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def contents(path: str, size: int) -> tuple[str, str | None]:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        first = file.read(1 << 20)
        digest.update(first)
        while block := file.read(1 << 20):
            digest.update(block)
    is_text = size <= TEXT_LIMIT and b"\0" not in first
    return digest.hexdigest(), first.decode(errors="replace") if is_text else None


def access_list(path: str) -> str:
    """A short hash of its ACLs and other extended attributes, if it has any."""
    with contextlib.suppress(OSError):
        if names := sorted(set(os.listxattr(path)) - {HOSTS_LABEL}):
            values = [(name, os.getxattr(path, name)) for name in names]
            return hashlib.sha256(repr(values).encode()).hexdigest()[:8]
    return ""


def status_fields(pid: str) -> list[str]:
    """Those of /proc/PID/stat that follow the name, which may hold spaces."""
    return read(f"/proc/{pid}/stat").rpartition(")")[2].split()


def start_of_node() -> float:
    """When process 1 began, in nanoseconds. Unlike a file's time, no playbook can move it."""
    since_boot = int(status_fields("1")[19]) / os.sysconf("SC_CLK_TCK")
    return (time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot) * 1e9


def entries(only: list[str]) -> dict[str, tuple[object, ...]]:
    started = start_of_node()
    by_path: dict[str, tuple[object, ...]] = {}
    budget = TEXT_BUDGET
    waiting = list(only) or ["/dev/shm", "/"]
    while waiting:
        path = waiting.pop()
        digest, text, acl = "", None, ""
        try:
            info = os.lstat(path)
            is_of_interest = bool(only) or info.st_ctime_ns >= started or path.startswith("/etc/")
            if stat.S_ISLNK(info.st_mode):
                digest = text = f"-> {os.readlink(path)}"
            elif info.st_ctime_ns >= started:
                acl = access_list(path)
            if stat.S_ISDIR(info.st_mode) and not only:
                for each in os.scandir(path):
                    if each.path not in UNLISTED:
                        waiting.append(each.path)
            elif stat.S_ISREG(info.st_mode) and is_of_interest and not path.startswith(UNREAD):
                digest, text = contents(path, info.st_size)
        except (FileNotFoundError, NotADirectoryError):  # A running service removed it meanwhile.
            continue
        if text and path.startswith(BULK) and len(text) > 4096 and not only:
            text = None
        elif text and not path.startswith("/etc/"):
            budget -= len(text)
            text = text if budget > 0 else None
        owner = f"{info.st_uid}:{info.st_gid}"
        by_path[path] = (info.st_mode, owner, info.st_mtime_ns, info.st_ctime_ns, digest, text, acl)
    return by_path


def open_for_writing(pid: str) -> list[str]:
    """Paths, and sockets as socket:[INODE]."""
    paths = []
    with contextlib.suppress(OSError):  # On a light node, another user's are closed to root.
        for number in os.listdir(f"/proc/{pid}/fd"):
            link = f"/proc/{pid}/fd/{number}"
            with contextlib.suppress(FileNotFoundError):
                if os.lstat(link).st_mode & stat.S_IWUSR:
                    paths.append(os.readlink(link))
    return paths


def listening_ports(protocol: str) -> dict[str, int]:
    """By their socket."""
    ports = {}
    for table in filter(os.path.exists, (f"/proc/net/{protocol}", f"/proc/net/{protocol}6")):
        for line in read(table).splitlines()[1:]:
            fields = line.split()
            if fields[3] == LISTENING[protocol]:
                ports[f"socket:[{fields[9]}]"] = int(fields[1].rpartition(":")[2], 16)
    return ports


def daemons() -> dict[str, tuple[object, ...]]:
    """Every process that is not part of a login, by its id and the time of its start."""
    parents, processes = {}, {}
    tcp, udp = listening_ports("tcp"), listening_ports("udp")
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            fields = status_fields(pid)
            words = read(f"/proc/{pid}/cmdline").strip("\0").split("\0")
            uid = int(read(f"/proc/{pid}/status").partition("Uid:")[2].split()[1])
            parents[pid] = (fields[1], words[0].startswith(("sshd", "/usr/sbin/sshd")))
            files = open_for_writing(pid)
            tcp_ports = [tcp[each] for each in files if each in tcp]
            udp_ports = [udp[each] for each in files if each in udp]
            unit = read(f"/proc/{pid}/cgroup").strip().rpartition("/")[2]
            processes[pid] = (fields[19], uid, words, files, tcp_ports, unit, udp_ports)
    background = {}
    for pid, (began, *details) in processes.items():
        ancestor = pid
        while ancestor in parents and not parents[ancestor][1]:
            ancestor = parents[ancestor][0]
        if ancestor not in parents:
            background[f"{pid}@{began}"] = tuple(details)
    return background


def network_settings() -> dict[str, str]:
    settings = {}
    for folder, _, names in os.walk("/proc/sys/net"):
        for name in names:
            path = f"{folder}/{name}"
            with contextlib.suppress(OSError):
                if os.stat(path).st_mode & stat.S_IWUSR:  # The others are counters.
                    key = path.removeprefix("/proc/sys/").replace("/", ".")
                    settings[key] = " ".join(read(path).split())
    return settings


def output_of(command: str) -> str:
    with os.popen(f"{{ {command}; }} 2> /dev/null") as output:
        return output.read()


def state_of_this_boot() -> dict[str, object]:
    return {
        "boots": read(BOOTS).count("\n"),
        "triggers": [line.split()[0] for line in output_of(LIST_TRIGGERS).splitlines()],
        "firewall": output_of(LIST_FIREWALL),
        "network_settings": network_settings(),
    }


if __name__ == "__main__":
    paths = [each for each in sys.argv[1:] if each.startswith("/")]
    os.environ["NAMES"] = "\n".join(each for each in sys.argv[1:] if each not in paths)
    listing = 'printf %s "$NAMES"' if paths else LIST_SERVICES
    show = f"systemctl show --all --timestamp=us+utc --property={UNIT_PROPERTIES} --"
    # systemd answers while the files are read.
    with os.popen(f"[ -d /run/systemd/system ] && {listing} | xargs -rd '\\n' {show}") as units:
        state: dict[str, object] = {"daemons": daemons()}
        by_path = entries(paths)
        state["units"] = units.read()
    if os.path.exists(BOOTS) and not paths:
        state["boot"] = state_of_this_boot()
    # A line for each file, so that the lab need not hold all of them parsed at once.
    print("\n".join(map(json.dumps, [state, *by_path.items()])))
