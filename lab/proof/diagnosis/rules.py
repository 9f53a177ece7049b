"""Every known cause of a failure, in one table. The first rule that applies wins.

A test runs each rule's examples, which it must win, and its counterexamples, which it must not.
"""

import re
from typing import Any

from lab.ansible import console
from lab.core.observation import SERVICE_MODULES
from lab.nodes.systems import SYSTEMS
from lab.proof.diagnosis import dropped, mistakes, requirements, routes
from lab.proof.diagnosis.problem import (
    ANY_ERROR,
    Fault,
    Problem,
    Rule,
    Symptom,
    Values,
    command_error,
    example,
    is_ansibles_error,
    load_error,
    lock_out,
)

_SERVICES = "|".join(SERVICE_MODULES)
_KERNEL_WORDS = (
    r"(/proc/sys|/sys)/\S*'?:? .*(Read-only|Permission denied|not permitted"
    r"|nonexistent|No such file)"
    r"|Read-only file system: '/(proc|sys)/|sysctl: (permission denied|setting key|cannot stat)"
    # This matches the program itself, and no file or other program whose name ends the same way.
    r"|((?<![\w./-])|(?<=bin/))"
    r"(modprobe|insmod|swapon|swapoff|mount|umount|losetup|hwclock|chattr|mknod|hostname|date)"
    r": .*(not found|FATAL|not permitted|[Pp]ermission denied|must be root"
    r"|must be superuser|Cannot)"
    r"|No such file or directory: b?'(modprobe|lsmod)'"
    r"|Could not set (static|transient|pretty) hostname|Failed to set (ntp|time|local RTC):"
    r"|Failed to initialize nft|can't initialize iptables|Could not fetch rule set generation id"
    r"|cache initialization failed: Operation not permitted|Extension \w+ .*not supported"
    r"|Failed at step (NAMESPACE|CAPABILITIES|LIMITS|NETWORK|SETSCHEDULER|NICE) "
    r"|Cannot raise FD limit|Cannot connect to the Docker daemon"
    r"|Error while fetching server API version|::1\b.*Cannot assign requested address"
)
_NOT_RESOLVED = (
    r"Temporary failure (resolving|in name resolution)"
    # nft says the same of a word that is no port or protocol.
    r"|Could not resolve(?! service| protocol)"
    r"|Name or service not known|No address associated with hostname"
    r"|Failed to fetch http|Failed to update apt cache( after \d+ retries)?: (unknown reason|$)"
)
# These services set the clock, load policies or run containers, so none starts in a container.
_HOST_SERVICES = re.compile(
    r"(chronyd?|ntpd?|ntpsec|systemd-timesyncd|auditd|apparmor|docker|containerd|kubelet|libvirtd"
    r"|nfs-(kernel-)?server|snapd|systemd-(sysctl|modules-load))(\.service)?"
)
_NO_ROUTE: dict[str, Any] = {"on_controller": True, "unreachable_addresses": ["10.0.0.2"]}


def _was_denied_as_a_user(problem: Problem) -> bool:
    """Tell whether the task lacked root, so that a real server would have refused it too."""
    task = problem.task
    is_root = task.becomes or task.login == "root" or re.search(r"\bsudo\s", task.command)
    return not is_root and bool(re.search(mistakes.DENIED_WORDS, task.unmasked))


def _confirm_outside_the_stand(problem: Problem, values: Values) -> Values | None:
    """Confirm that the task tried to reach something other than a node.

    A closed port on a node is the playbook's fault, and no lack of network.
    """
    addresses = problem.node.stand_addresses
    is_on_stand = set(values.values()) & {"localhost", *addresses}
    if is_on_stand or routes.find_addresses_tried(problem.task, addresses):
        return None
    return {}


def _confirm_no_route(problem: Problem, _: Values) -> Values | None:
    tried = routes.find_addresses_tried(problem.task, problem.node.unreachable_addresses)
    return {"address": tried[0]} if tried else None


def _uses_systemd(problem: Problem) -> bool:
    task = problem.task
    by_command = re.search(
        r"\b((system|journal|login|timedate)ctl|systemd-run|service)\s", task.command
    )
    return bool(by_command) or task.short_module in (*SERVICE_MODULES, "service_facts", "reboot")


def _asks_users_own_systemd(problem: Problem) -> bool:
    """Tell whether the task needs the user's own systemd, which a real server would have started.

    A login starts one on a server, but not on a node. `become` starts one nowhere.
    """
    task = problem.task
    by_module = any(arguments.get("scope") == "user" for arguments in task.arguments)
    return (by_module or "--user" in task.command) and not task.becomes


def _follows_a_package_or_job(problem: Problem) -> bool:
    """Tell whether an earlier task installed a package or a cron job, which systemd would start."""
    for task in problem.earlier_tasks:
        by_module = task.short_module in ("apt", "package", "cron")
        if task.changed and (by_module or re.search(r"\b(apt|dpkg)\b", task.command)):
            return True
    return False


def _confirm_no_systemd(problem: Problem, _: Values) -> Values | None:
    return {"reason": problem.node.no_systemd} if problem.node.no_systemd else None


def _is_host_service(problem: Problem) -> bool:
    task = problem.task
    is_named = any(
        _HOST_SERVICES.fullmatch(str(arguments.get("name"))) for arguments in task.arguments
    )
    return is_named or bool(re.search(_KERNEL_WORDS, task.unmasked))


def _admits_projects_login(problem: Problem) -> bool:
    """Tell whether sshd admits the project's own user or port, which the lab replaced."""
    user = problem.task.given_login.get("user")
    port = problem.task.given_login.get("port")
    settings = problem.node.sshd_settings
    by_name = f"allowusers {user}" in settings
    by_group = any(line.startswith("allowgroups ") for line in settings)
    admits_user = user not in (None, "", "root", "student") and (by_name or by_group)
    admits_port = port != "22" and f"port {port}" in settings
    return admits_user or admits_port


def _name_the_system(problem: Problem, _: Values) -> Values:
    return {"system": SYSTEMS[problem.node.system].title}


def _find_fitting_system(problem: Problem, values: Values) -> Values | None:
    """Find the first system whose clues the task shows, unless the node's own has them too."""
    task = problem.task
    running = SYSTEMS[problem.node.system]
    text = task.unmasked
    if problem.symptom is Symptom.IDLE or task.short_module == "fail":
        text = " ".join([text, *task.conditions])
    if re.search(running.clues, text):
        return None
    if running.name == dropped.SYSTEM and dropped.describe(text):
        return None
    for system in SYSTEMS.values():
        if re.search(system.clues, text):
            return {"system": running.title, "other": system.name}
    return None


def _locate_inventory(problem: Problem, _: Values) -> Values:
    tool = "lab exec ansible-inventory"
    return console.locate_inventory(problem.task.message, problem.project.inventories, tool)


RULES = (
    # What this machine lacks, and inputs that cannot be used.
    Rule(
        "limit.role",
        Fault.NOT_INSTALLED,
        symptoms=ANY_ERROR,
        words=r"[Tt]he role '(?P<name>[^']+)' was not found",
        when=is_ansibles_error,
        confirm=requirements.confirm_role,
        examples=[load_error("The role 'someone.nginx' was not found in")],
        counterexamples=[load_error("The role 'ngnix' was not found in")],
    ),
    Rule(
        "limit.collection",
        Fault.NOT_INSTALLED,
        symptoms=ANY_ERROR,
        words=r"couldn't resolve module/action '(?P<modules>[\w.]+)'"
        r"|No filter named '(?P<filter>[\w.]+)'|No test named '(?P<test>[\w.]+)'"
        r"|lookup plugin '(?P<lookup>[\w.]+)' was not found"
        r"|[Tt]he role '(?P<role>[^']+)' was not found",
        when=is_ansibles_error,
        confirm=requirements.confirm_collection,
        examples=[
            load_error("couldn't resolve module/action 'acme.tools.shop'"),
            example("copy", "No filter named 'acme.tools.price'"),
        ],
        counterexamples=[
            load_error("couldn't resolve module/action 'ansible.biultin.copy'"),
            load_error("couldn't resolve module/action 'ansilbe.builtin.copy'"),
            command_error("./deploy", "No filter named 'acme.tools.price'"),
        ],
    ),
    Rule(
        "limit.library",
        Fault.NOT_INSTALLED,
        symptoms=ANY_ERROR,
        words=r"(?:install|import|requires?)\W[^\n]{0,60}?\b(?P<name>passlib|jmespath|netaddr)\b",
        # A library that a node lacks is the playbook's to install.
        when=lambda problem: (
            is_ansibles_error(problem) and "Python /usr/bin/" not in problem.task.message
        ),
        examples=[example("user", "Unable to hash, you must install passlib")],
        counterexamples=[
            example("htpasswd", "Failed to import passlib on Python /usr/bin/python3")
        ],
    ),
    Rule(
        "limit.program",
        Fault.NOT_INSTALLED,
        words=mistakes.NO_PROGRAM,
        when=lambda problem: (
            problem.task.on_controller or problem.task.short_module == "synchronize"
        ),
        examples=[example("synchronize", 'Failed to find required executable "rsync"')],
        counterexamples=[
            example("git", 'Failed to find required executable "git"'),
            example("synchronize", "bash: line 1: rsync: command not found"),
        ],
    ),
    Rule(
        "play.vault_file_marked",
        Fault.INPUT,
        symptoms=ANY_ERROR,
        words=console.VAULT_WORDS,
        when=lambda problem: is_ansibles_error(problem) and problem.project.password_files_with_bom,
        confirm=lambda problem, _: {"path": problem.project.password_files_with_bom[0]},
        examples=[load_error("Decryption failed", password_files_with_bom=["password"])],
        counterexamples=[load_error("Decryption failed")],
    ),
    Rule(
        "play.vault",
        Fault.INPUT,
        symptoms=ANY_ERROR,
        words=console.VAULT_WORDS,
        when=is_ansibles_error,
        examples=[load_error("Attempting to decrypt but no vault secrets found")],
        counterexamples=[load_error("YAML parsing failed\n5 name: Decryption failed")],
    ),
    Rule(
        "audit.bad_inventory",
        Fault.INPUT,
        symptoms=[Symptom.LOAD],
        words=console.INVENTORY_WORDS,
        confirm=_locate_inventory,
        examples=[load_error("Unable to parse /hosts.ini as an inventory source")],
        counterexamples=[load_error("Unable to parse site.yml")],
    ),
    # Limits that the engine or the node confirms.
    Rule(
        "limit.no_systemd",
        Fault.LAB,
        symptoms=[Symptom.RAN],
        when=_uses_systemd,
        confirm=_confirm_no_systemd,
        examples=[
            example("service", symptom=Symptom.RAN, no_systemd="refused"),
            command_error("systemctl start a", symptom=Symptom.RAN, no_systemd="refused"),
        ],
        counterexamples=[
            example("service", symptom=Symptom.RAN, is_light=True),
            command_error("cat /etc/services", symptom=Symptom.RAN, no_systemd="refused"),
        ],
    ),
    Rule(
        "limit.no_systemd",
        Fault.LAB,
        when=_follows_a_package_or_job,
        confirm=_confirm_no_systemd,
        examples=[example("uri", "Connection refused", after="apt", no_systemd="refused")],
        counterexamples=[example("uri", "Connection refused", after="copy", no_systemd="refused")],
    ),
    Rule(
        "limit.login",
        Fault.LAB,
        advice="limit.login_next",
        symptoms=[Symptom.LOCKED_OUT],
        when=_admits_projects_login,
        examples=[
            lock_out("allowusers deploy", user="deploy"),
            lock_out("allowgroups admins", user="deploy"),
            lock_out("port 2222", port="2222"),
        ],
        counterexamples=[
            lock_out("allowusers nobody", user="deploy"),
            lock_out("allowgroups admins", user="root"),
            lock_out("port 2222", port="22"),
        ],
    ),
    Rule(
        "limit.memory",
        Fault.LAB,
        advice="limit.memory_next",
        when=lambda problem: problem.node.ran_out_of_memory,
        examples=[command_error("./build", "non-zero return code", ran_out_of_memory=True)],
        counterexamples=[command_error("./build", "non-zero return code")],
    ),
    Rule(
        "limit.no_route",
        Fault.LAB,
        advice="limit.no_route_next",
        can_be_skipped=True,
        confirm=_confirm_no_route,
        examples=[
            example("wait_for", "Timeout when waiting for 10.0.0.2:80", **_NO_ROUTE),
            example("uri", "timed out", arguments=[{"url": "http://10.0.0.2/"}], **_NO_ROUTE),
            command_error("curl -s 10.0.0.2", "non-zero return code", **_NO_ROUTE),
        ],
        counterexamples=[
            example("wait_for", "Timeout when waiting for 10.0.0.2:80", on_controller=True),
            example("wait_for", "Timeout when waiting for 10.0.0.21:80", **_NO_ROUTE),
            example("uri", "timed out", arguments=[{"url": "http://localhost/"}], **_NO_ROUTE),
            command_error("echo 10.0.0.2 > /a/b", "Directory nonexistent", **_NO_ROUTE),
        ],
    ),
    # It fails on a real Debian 13 too, so it comes before the rules about other systems.
    Rule(
        "mistake.dropped",
        Fault.PLAYBOOK,
        words=re.escape(dropped.CONFIRMED),
        confirm=lambda problem, _: dropped.describe(problem.task.unmasked),
        examples=[
            example("apt", f"No package matching 'php8.2-fpm'\n{dropped.CONFIRMED}"),
            command_error("apt-key add a", f"sh: 1: apt-key: not found\n{dropped.CONFIRMED}"),
        ],
        counterexamples=[example("apt", "No package matching 'php8.2-fpm'")],
    ),
    Rule(
        "limit.choose_system",
        Fault.LAB,
        advice="limit.choose_system_next",
        can_be_skipped=True,
        symptoms=[Symptom.FAILED, Symptom.IDLE],
        confirm=_find_fitting_system,
        examples=[
            example("apt_repository", "failed to fetch PPA information: ppa:a/b"),
            example("apt", "No package matching 'php8.3-fpm'", system="debian-13"),
            example("apt", "", Symptom.IDLE, conditions=["ansible_distribution == 'Ubuntu'"]),
        ],
        counterexamples=[
            example("apt_repository", "failed to fetch PPA: ppa:a/b", system="ubuntu-24.04"),
            example("apt", "No package matching 'php8.2-fmp'", system="debian-12"),
            example("apt", "No package matching 'php8.2-fpm'", system="debian-13"),
            example("apt_key", 'Failed to find required executable "apt-key"', system="debian-13"),
            example("copy", "Permission denied", conditions=["ansible_distribution != 'Ubuntu'"]),
        ],
    ),
    Rule(
        "limit.other_system",
        Fault.LAB,
        advice="limit.other_system_next",
        can_be_skipped=True,
        symptoms=[Symptom.FAILED, Symptom.IDLE],
        modules=r"(dnf5?|yum|zypper|pacman|apk|homebrew|portage|pkgng|win|rhsm)(_\w+)?|rpm_key"
        r"|redhat_subscription|selinux|seboolean|seport|sefcontext|firewalld|snap",
        words=r"\b(dnf|yum|rpm|zypper|apk|pacman|setenforce|firewall-cmd|amazon-linux-extras)"
        r": (command )?not found"
        r"|No such file or directory: b?'(dnf|yum|rpm)'|/etc/(yum\.repos\.d|selinux|httpd)\b"
        r"|No package matching '(httpd|epel-release|mod_ssl|libselinux-python|linux-image-\S+)'",
        confirm=_name_the_system,
        examples=[
            command_error("yum install tree", "/bin/sh: 1: yum: not found"),
            example("package", "No package matching 'httpd' is available"),
            example("ansible.builtin.dnf", symptom=Symptom.IDLE),
        ],
        counterexamples=[
            example("apt", "No package matching 'ngnix' is available"),
            example("apt", symptom=Symptom.IDLE),
            example("copy", "Destination directory /opt/launchpad does not exist"),
        ],
    ),
    Rule(
        "limit.systemd",
        Fault.LAB,
        advice="limit.systemd_next",
        can_be_skipped=True,
        modules="systemd.*|reboot",
        words="not been booted with systemd|Failed to connect to bus|Running in chroot, ignoring"
        "|Could not find the requested service|Service is in unknown state|unrecognized service",
        when=lambda problem: problem.node.is_light,
        examples=[
            example("systemd_service", is_light=True),
            example("service", "Could not find the requested service app", is_light=True),
        ],
        counterexamples=[example("service", "Could not find the requested service ngnix")],
    ),
    Rule(
        "limit.session",
        Fault.LAB,
        advice="limit.kernel_next",
        can_be_skipped=True,
        words="Failed to connect to (user scope )?bus",
        when=_asks_users_own_systemd,
        examples=[
            command_error("systemctl --user start a", "Failed to connect to bus", login="student"),
            example("systemd", "Failed to connect to bus", arguments=[{"scope": "user"}]),
        ],
        counterexamples=[
            command_error("systemctl --user start a", "Failed to connect to bus", becomes=True),
            command_error("systemctl start a", "Failed to connect to bus"),
        ],
    ),
    Rule(
        "play.sudo_password",
        Fault.INPUT,
        words="Missing sudo password",
        when=lambda problem: problem.node.sudo_asks_for_password,
        confirm=lambda problem, _: {"user": problem.task.login},
        examples=[example("copy", "Missing sudo password", sudo_asks_for_password=True)],
        counterexamples=[example("copy", "Missing sudo password")],
    ),
    *mistakes.BEFORE_THE_MODULE_WORKS,
    # Limits that show only in the module and its error.
    Rule(
        "limit.kernel",
        Fault.LAB,
        advice="limit.kernel_next",
        can_be_skipped=True,
        symptoms=[Symptom.FAILED, Symptom.REPEATED],
        modules="sysctl|modprobe|kernel_blacklist|mount|filesystem|parted|lvg|lvol|hostname",
        when=lambda problem: not _was_denied_as_a_user(problem),
        examples=[
            example("ansible.posix.sysctl", "Failed to reload sysctl"),
            example("hostname", symptom=Symptom.REPEATED),
        ],
        counterexamples=[
            example("sysctl", "Unsupported parameters for (sysctl) module: vlaue"),
            example("hostname", "Interactive authentication required"),
        ],
    ),
    Rule(
        "limit.kernel",
        Fault.LAB,
        advice="limit.kernel_next",
        can_be_skipped=True,
        symptoms=[Symptom.FAILED, Symptom.REPEATED],
        modules=_SERVICES,
        when=_is_host_service,
        examples=[
            example("service", symptom=Symptom.REPEATED, arguments=[{"name": "chrony"}]),
            example("systemd", "Failed at step NAMESPACE spawning a", Symptom.REPEATED),
        ],
        counterexamples=[example("service", "bad config", arguments=[{"name": "nginx"}])],
    ),
    Rule(
        "limit.kernel",
        Fault.LAB,
        advice="limit.kernel_next",
        can_be_skipped=True,
        words=_KERNEL_WORDS,
        when=lambda problem: not _was_denied_as_a_user(problem),
        examples=[
            command_error("swapon /s", "swapon: /s: Operation not permitted", becomes=True),
            command_error("mount /a", "mount: /a: permission denied", login="root"),
            command_error("sudo hostname a", "hostname: you must be root to change the host name"),
            command_error("timedatectl set-ntp 1", "Failed to set ntp: NTP not supported"),
            command_error("/sbin/modprobe a", "sh: 1: /sbin/modprobe: not found"),
        ],
        counterexamples=[
            command_error("hostname a", "hostname: you must be root to change the host name"),
            command_error("echo > /etc/hostname", "/etc/hostname: Permission denied", becomes=True),
            command_error("timedatectl", "Failed to set time zone: Invalid", becomes=True),
            command_error("backup-date", "sh: 1: backup-date: not found", becomes=True),
        ],
    ),
    Rule(
        "limit.dns_rules",
        Fault.LAB,
        advice="limit.dns_rules_next",
        words=f"{_NOT_RESOLVED}|No package|Unable to locate package",
        when=lambda problem: problem.node.lost_dns,
        examples=[example("get_url", "Temporary failure in name resolution", lost_dns=True)],
        counterexamples=[example("copy", "Destination directory does not exist", lost_dns=True)],
    ),
    Rule(
        "limit.network",
        Fault.NETWORK,
        advice="limit.network_next",
        words=rf"{_NOT_RESOLVED}|Network is unreachable"
        r"|Could not connect to (?P<server>\S+):\d+|urlopen error timed out"
        r"|Failed to connect to (?!127\.)(?P<host>\S+) port (80|443)\b",
        confirm=_confirm_outside_the_stand,
        examples=[
            example("get_url", "[Errno -3] Temporary failure in name resolution"),
            command_error(
                "curl a.org", "Failed to connect to a.org port 80", stand_addresses=["a"]
            ),
        ],
        counterexamples=[
            example("uri", "urlopen error [Errno 111] Connection refused"),
            example("template", "Error: Could not resolve service: Servname not supported"),
            command_error("curl localhost", "Failed to connect to localhost port 80"),
            command_error("curl a", "Failed to connect to a port 80", stand_addresses=["a"]),
            example("apt", "Could not connect to a:3142", stand_addresses=["a"]),
        ],
    ),
    Rule(
        "limit.memory",
        Fault.LAB,
        advice="limit.memory_next",
        words=r"Cannot allocate memory|MemoryError|(^|\d )Killed\b",
        examples=[command_error("./build", "non-zero return code\nKilled")],
        counterexamples=[command_error("./stop", "The worker was Killed")],
    ),
    Rule(
        "limit.network",
        Fault.NETWORK,
        advice="limit.network_next",
        words="No package|APT::Default-Release|Dependency is not satisfiable"
        "|Unable to locate package|has no installation candidate",
        when=lambda problem: problem.node.lacks_package_index,
        examples=[example("apt", "No package matching 'tree'", lacks_package_index=True)],
        counterexamples=[example("apt", "No package matching 'ngnix' is available")],
    ),
    *mistakes.OTHERS,
)
