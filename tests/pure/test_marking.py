"""`lab lesson mark` and what keeps its numbers true, on measurements of a real run."""

import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from released import RELEASES

SAVED = ("--from", RELEASES[1] / "measurements.json")
AGREE = "properties checked: 4\nsame on all nodes: 4\ndrifted: 0"
DIFFER = "properties checked: 4\nsame on all nodes: 0\ndrifted: 4"
RECAP = "node1 : ok=3  changed=0\nnode2 : ok=3  changed=1\nnode3 : ok=3  changed=2"
STATUSES = "ok: [node1]\nchanged: [node2]\nchanged: [node3]"
TIMES = "script, 3 nodes:   700 ms\nplaybook, 3 nodes: 4 900 ms"
TASK = "config-has-the-agreed-content"


def code(text):
    return f"```\n{text}\n```\n\n"


def as_read(text):
    """The tags and the words that a browser would show. It owes nothing to the lab's code."""
    shown, reader = [], HTMLParser()
    reader.handle_starttag = lambda tag, _: shown.append(f" <{tag}> ")
    reader.handle_data = shown.append
    # MkDocs renders what is indented under an admonition as Markdown.
    if text.startswith("!!!"):
        text = text.replace("\n    ", "\n")
    reader.feed(MarkdownIt("commonmark").enable("table").render(text))
    return [word for word in "".join(shown).split() if word != "<p>"]


def mark(lab, text):
    path = lab.cwd / "урок 1.md"
    path.write_bytes(text.encode())
    document = lab.json("lesson", "mark", path, *SAVED)
    assert as_read(path.read_bytes().decode()) == as_read(text)
    return path, document


def steps(document):
    names = []
    for place in document["marked"]:
        names += dict.fromkeys(".".join(name.split(".")[:2]) for name in place["markers"])
    return " ".join(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (code(RECAP), "converge.apply"),
        (code(AGREE), ""),
        (code("./lab-cm-concepts.sh drift") + code(AGREE), "drift.before"),
        ("Run `lab converge`:\n\n" + code(AGREE), "converge.after"),
        (code("lab drift") + "Unlike `lab converge`:\n\n" + code(AGREE), "drift.before"),
        (code("lab drift") + "# Next\n\n" + code(AGREE), ""),
        (code(AGREE) + code(DIFFER), "drift.before drift.after"),
        (code(DIFFER) + code(AGREE), "converge.before converge.after"),
        ("## Step 1. Drift\n\n" + code(DIFFER), "drift.after"),
        ("## Drift removed\n\n" + code(AGREE), ""),
        (code("lab check") + code(RECAP), ""),
        (code("ansible-playbook mine.yml") + code(RECAP), ""),
        (code("lab play site.yml") + code(RECAP), ""),
        (code(RECAP.replace("=2", "=9")), ""),
        (code("node2 : ok=3 changed=3"), ""),
        (code("second run:  node2: ok=3  changed=0"), "idempotent.second"),
        (code("node3 : ok=3 changed=2 unreachable=0 failed=0"), "converge.apply"),
        (code("node3 : ok=3 changed=2 unreachable=0 failed=1"), ""),
        (code(f"TASK [Directory belongs to appuser]\n{STATUSES}"), ""),
        (
            code("file timestamp: 1700000000\nfile timestamp: 1700000000"),
            "idempotent.written idempotent.untouched",
        ),
        (code(TIMES.replace("3 nodes", "30 nodes")), ""),
        (code("script: 700 ms"), ""),
        (
            code(TIMES) + "So the playbook is seven times slower.",
            "scale.script scale.playbook scale.playbook",
        ),
        (code(TIMES) + "The playbook on a Pi is 40 times slower.", "scale.script scale.playbook"),
        ("Ansible 2.19 in lesson 3.4 opens port 8080 on node3 after 700 ms.", ""),
        (code(f"{RECAP}\n--> done"), ""),
        ("<!-- lab-example -->\n" + code(RECAP), ""),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_only_what_is_sure_is_marked(offline, text, expected):
    assert steps(mark(offline, text)[1]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "lab converge\n\n" + "Then:\n\n`node3 : ok=3 changed=2` is *the last* line\n",
        "lab scale\n\n" + code(TIMES) + "700 ms is *all* that the script takes.\n",
    ],
)
def test_a_marker_that_would_break_the_page_is_not_put_in(offline, text):
    """A comment at the start of a line turns the rest of it into HTML."""
    assert mark(offline, text)[1]["left"]


def indented(text, first, rest):
    lines = text.strip().split("\n")
    return "\n".join([first + lines[0], *(rest + line for line in lines[1:])]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        code(RECAP).replace("\n", "\r\n"),
        f"\ufeff---\ntitle: a\n---\nThe result:\n{code(RECAP)}",
        indented(code(RECAP), "> ", "> "),
        indented(code(RECAP), "- ", "  ") + "- next\n",
        "1. Run it:\n\n" + indented(code(RECAP), "   ", "   "),
        '!!! note "Result"\n\n' + indented(code(RECAP), "    ", "    "),
        "The result:\n\n" + indented(RECAP, "    ", "    "),
        f"The result:\n{RECAP}\n",
        "It prints `node3 : ok=3 changed=2` last\n",
        code(f"TASK [Our own name for it]\n{STATUSES}"),
    ],
)
def test_a_marked_lesson_looks_the_same_holds_and_is_not_marked_twice(offline, text):
    path, document = mark(offline, text)
    assert (steps(document), document["left"]) == ("converge.apply", [])
    once = path.read_bytes()
    assert once.count(b"\r") in (0, once.count(b"\n"))
    assert offline.json("lesson", "mark", path, *SAVED)["updated"] == []
    assert offline.json("lesson", "check", "--unmarked", path, *SAVED)["checked"] >= 2


@pytest.mark.parametrize("choice", [0, -1])
def test_each_place_that_is_left_is_settled_by_one_of_its_candidates(offline, choice):
    text = f"# A\n\n{code(AGREE)}Then `changed=0` on node1.\n\nok=3 is the rule.\n"
    path, document = mark(offline, text)
    unmarked = offline.json("lesson", "check", "--unmarked", path, exit=1)["unmarked"]
    assert [each["line"] for each in unmarked] == [4, 5, 6, 9, 11]
    assert [each["line"] for each in document["left"]] == [3, 9, 11]
    for place in document["left"]:
        text = text.replace(place["text"], place["candidates"][choice])
    path.write_text(text, "utf-8")
    assert offline.json("lesson", "check", "--unmarked", path, *SAVED)["unmarked"] == []


def test_without_the_option_unmarked_numbers_are_only_counted(offline):
    marker = "<!--- lab: converge.apply.node3.changed --->9<!--- /lab --->"
    path = offline.write("a.md", f"It is {marker}.\n\nЭто 1 323 мс, вшестеро быстрее.\n")
    assert "no marker: 1." in offline("lesson", "check", path, *SAVED, exit=1).stdout
    offline("lesson", "update", path, *SAVED)
    offline("lesson", "check", path, *SAVED)


def test_markers_are_listed_with_their_values_and_found_by_them(offline):
    found = offline.json("lesson", "markers", "drift", *SAVED, "--value", "8081")["markers"]
    assert [(each["name"], each["value"]) for each in found] == [("drift.after.node3.port", "8081")]
    screen = offline("lesson", "markers", *SAVED).stdout
    assert f"<!-- lab: converge.apply.node2.task.{TASK} -->changed<!-- /lab -->" in screen


def with_a_task_before_the_third(lab):
    """It changes node1 alone."""
    saved = json.loads(SAVED[1].read_text("utf-8"))
    del saved["inputs"]
    step = saved["scenarios"]["converge"]["apply"]
    for task in step["tasks"][:3]:
        is_changed = task["host"] == "node1"
        new = {"key": "new", "name": "New", "source": "site.yml:99", "changed": is_changed}
        step["tasks"].insert(6, task | new | {"status": "changed" if is_changed else "ok"})
        step["values"][task["host"]]["ok"] += 1
        step["values"][task["host"]]["changed"] += is_changed
    lab("init", ".")
    return "--from", lab.write("saved.json", json.dumps(saved))


def status(node, task, text):
    return f"<!-- lab: converge.apply.{node}.task.{task} -->{text}<!-- /lab -->"


@pytest.mark.parametrize(
    ("text", "is_left"),
    [
        (f"Config has the agreed content: {status('node2', 3, 'changed')}", True),
        (f"Config has the agreed content: {status('node1', 3, 'changed')}", True),
        (f"It is {status('node1', 3, 'ok')} and {status('node2', 3, 'changed')}", True),
        (f"Config has the agreed content: {status('node2', TASK, 'changed')}", False),
        (f"User appuser exists: {status('node2', 1, 'ok')}", False),
    ],
)
def test_a_position_that_now_means_another_task_is_never_rewritten(offline, text, is_left):
    saved, path = with_a_task_before_the_third(offline), offline.write("a.md", text)
    for options in (["--accept"], []):
        document = offline.json("lesson", "update", *options, path, *saved, exit=int(is_left))
        assert (path.read_text(), bool(document["left"])) == (text, is_left)
    offline("lesson", "check", path, *saved, exit=int(is_left))


def test_paragraphs_that_mention_a_changed_node_or_value_are_listed(offline):
    saved = with_a_task_before_the_third(offline)
    marker = "<!-- lab: converge.apply.node1.changed -->0<!-- /lab -->"
    paragraphs = ["<!-- lab-lang: ru -->", "# А", f"Изменений: {marker}.", "node1 не тронули."]
    paragraphs += ["Ноль правок.", "На node2 их 10, см. 3.0.", "# Б", "node1 далеко."]
    path = offline.write("a.md", "\n\n".join(paragraphs))
    reread = offline.json("lesson", "update", "--accept", path, *saved)["reread"]
    assert [each["text"] for each in reread] == ["node1 не тронули.", "Ноль правок."]
