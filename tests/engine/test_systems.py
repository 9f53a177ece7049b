"""The choice of the nodes' system. Ubuntu's own images need a registry, so Debian stands in."""

import pytest
import recordings
from support import ROOT, playbook

from lab.nodes import base_image, image, systems
from lab.scenario.commands import EXPERIMENTS


def assert_the_doctor_proves(lab, system):
    checks = lab.json("doctor", "--os", system)["checks"]
    assert {each["status"] for each in checks.values()} == {"ok"}
    assert list(checks)[-5:] == ["ping", "package", "service", "reboot", "snapshot"]
    return checks["node"]["detail"]


def test_the_doctor_proves_the_default_system(lab):
    assert "Linux 13" in assert_the_doctor_proves(lab, "debian-13")


def test_a_running_stand_keeps_its_system(lab):
    (node,) = lab.json("up", "--nodes", "1", "--light")["nodes"]
    assert node["os"] == lab.on("node1", ". /etc/os-release; echo $ID-$VERSION_ID") == "debian-13"
    lab.write("p.yml", playbook("- ping:"))
    for command in (["up"], ["play", "p.yml"]):
        error = lab.error(*command, "--os", "ubuntu-24.04", exit=2)
        assert "runs Debian 13" in error["message"]
        assert "lab clean" in error["message"]
    assert lab.error("up", env={"LAB_OS": "centos"}, exit=2)["code"] == "cli.need_choice"


def test_a_base_of_another_system_is_refused(lab, api):
    env = {"LAB_BASE_IMAGE": image.ensure(api, lab.cwd)}
    message = lab.error("up", "--os", "ubuntu-24.04", env=env, exit=2)["message"]
    assert "is debian-13, and the nodes are to be ubuntu-24.04" in message


@pytest.mark.slow
def test_debian_12_passes_the_lesson(lab):
    assert "Linux 12" in assert_the_doctor_proves(lab, "debian-12")
    lab("run", *EXPERIMENTS, "--os", "debian-12")
    assert {node["os"] for node in lab.json("up", "--nodes", "4")["nodes"]} == {"debian-12"}


@pytest.mark.slow
def test_a_scenario_chooses_the_system_of_each_node(lab):
    lab.write(
        "own/scenario.yml",
        """\
        format: 1
        title: {en: a}
        steps:
          - {id: old, title: {en: a}, fresh: {nodes: 1, os: debian-12}}
          - {id: new, title: {en: a}, fresh: {nodes: 2, os: debian-13, keep: true}}
          - id: read
            title: {en: a}
            probe: {read: {release: {command: lsb_release -rs}}}
            expect: {equals: {node1: {release: 12}, node2: {release: 13}}}
        """,
    )
    lab("run", "./own", "--os", "ubuntu-26.04")


@pytest.mark.slow
@pytest.mark.parametrize("system", ["debian-13", "debian-12"])
@pytest.mark.parametrize("name", recordings.PROOFS)
def test_each_case_gets_the_verdict_in_its_name(lab, name, system):
    options = ("--nodes", "1", *recordings.arguments_of(name), "--os", system)
    claim = name.partition("-")[0]
    claims = lab.json("prove", recordings.CASES[name], *options, exit=int(claim != "pass"))[
        "claims"
    ]
    assert next((each for each in claims if claims[each] == "mismatch"), "pass") == claim


@pytest.fixture
def like_ubuntu(lab, api):
    tag = f"cm-lab-test-like-ubuntu:{lab.stand}"
    base = {"BASE": base_image.ensure(api, lab.cwd, systems.DEFAULT)}
    folder = str(ROOT / "tests/cases/like-ubuntu")
    log = list(
        api.build(folder, tag=tag, buildargs=base, network_mode="host", rm=True, decode=True)
    )
    assert "error" not in log[-1], log[-8:]
    lab.env["LAB_BASE_IMAGE"] = tag
    yield lab
    lab("clean", "--all")
    for each in api.images("cm-lab-node"):
        if any(tag in (layer["Tags"] or []) for layer in api.history(each["Id"])):
            api.remove_image(each["Id"], force=True)
    api.remove_image(tag)


@pytest.mark.slow
def test_a_base_with_ubuntus_differences_gives_working_nodes(like_ubuntu):
    lab = like_ubuntu
    lab("up", "--nodes", "1")
    differences = "id -u; systemctl is-enabled ssh.socket ssh; sudo -V 2>&1; readlink -f /bin/date"
    uid, socket, service, sudo, date = lab.on("node1", differences).splitlines()
    assert (uid, socket, service) == ("1001", "enabled", "disabled")
    assert ("sudo-rs" in sudo, "coreutils" in date) == (True, True)
    assert lab.on("node1", "ls /etc/apt/sources.list*").endswith("debian.sources")
    lab("clean")
    assert_the_doctor_proves(lab, "debian-13")
    lab("run", "converge", "idempotent")
    # No case reloads sshd: behind its socket, Debian's build cannot bind its port again.
    for name in ("pass-every-kind", "pass-like-a-server"):
        lab("prove", recordings.CASES[name], "--nodes", "1", *recordings.arguments_of(name))
