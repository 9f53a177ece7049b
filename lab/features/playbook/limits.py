"""Failures that a real server would not have had: the limits of a node. Pure."""

import re
from typing import Literal

from lab.facts.observation import TaskResult

Limit = Literal["other_system", "kernel", "network", "memory", "systemd", "login"]

_OTHER_SYSTEMS = re.compile(
    r"(dnf5?|yum|zypper|pacman|apk|homebrew|portage|pkgng|win|rhsm)(_\w+)?|rpm_key"
    r"|redhat_subscription|selinux|seboolean|seport|sefcontext|firewalld|snap"
)
_OTHER_SYSTEMS_WORDS = re.compile(
    r"\b(dnf|yum|rpm|zypper|apk|pacman|setenforce|firewall-cmd|amazon-linux-extras)"
    r": (command )?not found"
    r"|No such file or directory: b?'(dnf|yum|rpm)'|/etc/(yum\.repos\.d|selinux|httpd)\b"
    r"|No package matching '(httpd|epel-release|mod_ssl|mysql-server"
    r"|libselinux-python|linux-image-\S+)'"
    r"|launchpad|\bppa:"
)
_KERNEL_MODULES = (
    *("sysctl", "modprobe", "kernel_blacklist", "mount", "filesystem", "parted", "lvg", "lvol"),
    "hostname",
)
_KERNEL_WORDS = re.compile(
    r"(/proc/sys|/sys)/\S*'?:? .*(Read-only|Permission denied|not permitted"
    r"|nonexistent|No such file)"
    r"|Read-only file system: '/(proc|sys)/|sysctl: (permission denied|setting key|cannot stat)"
    r"|\b(modprobe|insmod|swapon|swapoff|mount|umount|losetup|hwclock|chattr|mknod|hostname|date)"
    r": .*(not found|FATAL|not permitted|[Pp]ermission denied|must be root"
    r"|must be superuser|Cannot)"
    r"|No such file or directory: b?'(modprobe|lsmod)'"
    r"|Could not set (static|transient|pretty) hostname"
    r"|Failed to initialize nft|can't initialize iptables|Could not fetch rule set generation id"
    r"|cache initialization failed: Operation not permitted|Extension \w+ .*not supported"
    r"|Failed at step (NAMESPACE|CAPABILITIES|LIMITS|NETWORK|SETSCHEDULER|NICE) "
    r"|Cannot raise FD limit|Cannot connect to the Docker daemon"
    r"|Error while fetching server API version"
)
# They set the clock, load policies or run containers, so they do not start in one.
_HOST_SERVICES = re.compile(
    r"(chronyd?|ntpd?|ntpsec|systemd-timesyncd|auditd|apparmor|docker|containerd|kubelet|libvirtd"
    r"|nfs-(kernel-)?server|snapd|systemd-(sysctl|modules-load|logind))(\.service)?"
)
_NETWORK_WORDS = re.compile(
    r"Temporary failure (resolving|in name resolution)|Could not resolve|Name or service not known"
    r"|No address associated with hostname|Network is unreachable|Failed to fetch http"
    r"|Failed to update apt cache: (unknown reason|$)|Could not connect to \S+:\d+"
    r"|Failed to connect to (?!localhost|127\.)\S+ port (80|443)\b|urlopen error timed out"
)
_MEMORY_WORDS = re.compile(r"Cannot allocate memory|MemoryError|(^|\d )Killed\b", re.MULTILINE)
_SYSTEMD_WORDS = re.compile(
    r"not been booted with systemd|Failed to connect to bus|Running in chroot, ignoring"
    r"|Could not find the requested service|Service is in unknown state|unrecognized service"
)
_NEEDS_AN_INDEX = re.compile(
    r"No package|APT::Default-Release|Dependency is not satisfiable|Unable to locate package"
    r"|has no installation candidate"
)
_SYSTEMD_COMMANDS = re.compile(r"\b((system|journal|login|timedate)ctl|systemd-run|service)\s")
SERVICE_MODULES = ("service", "systemd", "systemd_service", "sysvinit")


def needs_systemd(task: TaskResult) -> bool:
    if task.status == "skipped" or task.on_controller:
        return False
    by_module = task.short_module in (*SERVICE_MODULES, "service_facts", "reboot")
    return by_module or bool(_SYSTEMD_COMMANDS.search(task.command))


def may_start_services(task: TaskResult) -> bool:
    """With systemd, a package starts its service and cron runs a job."""
    by_module = task.short_module in ("apt", "package", "cron")
    return task.changed and (by_module or bool(re.search(r"\b(apt|dpkg)\b", task.command)))


def lacks_package(task: TaskResult) -> bool:
    return bool(_NEEDS_AN_INDEX.search(task.unmasked))


def is_for_another_system(task: TaskResult) -> bool:
    return bool(_OTHER_SYSTEMS.fullmatch(task.short_module))


def cannot_take_effect(task: TaskResult) -> bool:
    """It may well succeed, and then find the same thing to change in every run."""
    if task.short_module in SERVICE_MODULES:
        if _KERNEL_WORDS.search(task.unmasked):
            return True
        return any(_HOST_SERVICES.fullmatch(str(each.get("name"))) for each in task.arguments)
    return task.short_module in _KERNEL_MODULES


def behind(failed: TaskResult, is_light: bool) -> Limit | None:
    words = failed.unmasked
    if is_for_another_system(failed) or _OTHER_SYSTEMS_WORDS.search(words):
        return "other_system"
    if is_light and (
        failed.short_module.startswith(("systemd", "reboot")) or _SYSTEMD_WORDS.search(words)
    ):
        return "systemd"
    if _is_misspelt(words):
        return None
    if cannot_take_effect(failed) or _KERNEL_WORDS.search(words):
        return "kernel"
    if _NETWORK_WORDS.search(words):
        return "network"
    return "memory" if _MEMORY_WORDS.search(words) else None


def _is_misspelt(words: str) -> bool:
    return bool(re.search(r"Unsupported parameters|missing required arguments|is undefined", words))
