"""Makes a node's reboot lose what a server's does: all that lives only in the kernel.

A node reboots inside its container, which keeps its network. So `save` notes that network as the
engine made it, and `restore` undoes all that was set since. `dns` runs after nftables has loaded.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys

SAVED = "/dev/cm-lab-kernel-state"  # It lasts as long as the container's network does.
DOCKERS_DNS = "127.0.0.11"
LEGACY_FIREWALLS = {
    "iptables-legacy": "/proc/net/ip_tables_names",
    "ip6tables-legacy": "/proc/net/ip6_tables_names",
}


def run(*argv, text=None):
    if not shutil.which(argv[0]):  # A playbook may have removed it.
        return ""
    return subprocess.run(argv, input=text, capture_output=True, text=True, timeout=60).stdout


def read_settings():
    settings = {}
    for folder, _, names in os.walk("/proc/sys/net"):
        for name in names:
            with contextlib.suppress(OSError), open(f"{folder}/{name}") as file:
                settings[file.name] = file.read()
    return settings


def list_additions():
    """Each link, address and route, as the arguments of `ip` that would delete it."""
    additions = []
    for link in json.loads(run("ip", "-json", "address") or "[]"):
        additions.append(["link", "delete", link["ifname"]])
        for address in link["addr_info"]:
            if address["scope"] != "link":
                network = f"{address['local']}/{address['prefixlen']}"
                additions.append(["address", "delete", network, "dev", link["ifname"]])
    for route in run("ip", "route").splitlines():
        additions.append(["route", "delete", *route.split()])
    return additions


def save():
    state = {
        "settings": read_settings(),
        "additions": list_additions(),
        "firewall": run("nft", "--stateless", "list", "ruleset"),
    }
    with open(SAVED, "w") as file:
        json.dump(state, file)


def restore():
    with open(SAVED) as file:
        state = json.load(file)
    for addition in list_additions():
        if addition not in state["additions"]:
            run("ip", *addition)
    for path, value in read_settings().items():
        if state["settings"].get(path, value) != value:
            with contextlib.suppress(OSError), open(path, "w") as file:
                file.write(state["settings"][path])
    if run("nft", "--stateless", "list", "ruleset") != state["firewall"]:
        run("nft", "flush", "ruleset")
        route_dns()
    for program, tables in LEGACY_FIREWALLS.items():
        if os.path.exists(tables):
            run(f"{program}-restore", text=keep_engines_rules(run(f"{program}-save")))


def keep_engines_rules(saved):
    lines = []
    for line in saved.splitlines():
        if line.startswith(("*", "COMMIT")) or "DOCKER_" in line:
            lines.append(line)
        elif line.startswith(":") and line.split()[1] != "-":
            lines.append(f"{line.split()[0]} ACCEPT [0:0]")
    return "\n".join([*lines, ""])


def route_dns():
    """Docker's name server listens on random ports, behind rules that `flush ruleset` removes."""
    rules = ""
    for line in run("ss", "-Hlntu", "src", DOCKERS_DNS).splitlines():
        protocol, _, _, _, server = line.split()[:5]
        rules += f"ip daddr {DOCKERS_DNS} {protocol} dport 53 dnat to {server}; "
    if rules:
        chain = f"chain output {{ type nat hook output priority -100; {rules}}}"
        run("nft", "-f", "-", text=f"table ip cm_lab_dns {{ {chain}; }}\n")


{"save": save, "restore": restore, "dns": route_dns}[sys.argv[1]]()
