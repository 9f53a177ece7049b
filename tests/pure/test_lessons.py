"""Lessons, rendered from measurements that a real run saved in format 1."""

import json
import random
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lab import cli

SAVED = Path(__file__).parents[1] / "data/measurements-1.json"
END = "<!-- /lab -->"


def marker(name, content=""):
    return f"<!-- lab: {name} -->{content}{END}"


@pytest.fixture
def lesson(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAB_LANG", "en")

    def run(*arguments, exit=0, script=1000, playbook=5000):
        saved = json.loads(SAVED.read_text("utf-8"))
        saved["scenarios"]["scale"]["script"]["seconds"] = script / 1000
        saved["scenarios"]["scale"]["playbook"]["seconds"] = playbook / 1000
        Path("saved.json").write_text(json.dumps(saved))
        code = cli.run(["lesson", *arguments, "--from", "saved.json", "--json"])
        document = json.loads(capsys.readouterr().out)
        assert code == exit, document
        return document

    return run


def write(text, name="a.md"):
    Path(name).write_bytes(text.encode())
    return Path(name)


def test_russian_blocks_read_as_the_lesson_prints_them(lesson):
    names = ("converge", "idempotent", "check", "scale")
    path = write("<!-- lab-lang: ru -->\n\n" + "\n\n".join(map(marker, names)))
    lesson("update", "a.md")
    text = path.read_text("utf-8")
    for line in (
        "свойств проверено: 4\nсовпадают на всех узлах: 4\nразошлись: 0",
        "узлы одинаковы: дрейфа нет",
        "<- РАСХОЖДЕНИЕ",
        "node1 : ok=3  changed=0\nnode2 : ok=3  changed=1\nnode3 : ok=3  changed=2",
        "первый запуск:  node1: ok=3  changed=3",
        "метка времени файла до:",
        "(файл ПЕРЕЗАПИСАН)",
        "(осталось как было — верно)",
        "по очереди скриптом, 3 узла:   1000 мс\nописанием состояния, 3 узла:   5000 мс",
    ):
        assert line in text
    assert lesson("check", "a.md")["stale"] == []


def test_a_stale_counter_gives_file_line_printed_and_measured(lesson):
    path = write(f"intro\n\n{marker('converge.apply')}\n")
    lesson("update", "a.md")
    fresh = path.read_text()
    path.write_text(fresh.replace("changed=1", "changed=7"))
    (stale,) = lesson("check", "a.md", exit=1)["stale"]
    assert stale == {
        "file": "a.md",
        "line": 6,
        "marker": "converge.apply",
        "printed": "node2 : ok=3  changed=7",
        "measured": "node2 : ok=3  changed=1",
    }
    assert "changed=7" in path.read_text()
    lesson("update", "a.md")
    assert path.read_text() == fresh


def timings(script, playbook, times):
    slow, ratio = marker("scale.playbook.ms", playbook), marker("scale.playbook.times", times)
    return f"It is {marker('scale.script', script)} and {slow} ms, {ratio}."


@pytest.mark.parametrize(
    ("english", "russian", "holds"),
    [
        (("1323", "7598", "5.7 times"), ("1323", "7598", "5,7 раза"), True),
        (("1323", "7598", "5.7 times"), ("1324", "7598", "5,7 раза"), False),
        (("1323", "7598", "5 times"), ("1323", "7598", "5 раз"), False),
        (("1000", "9000", "9 times"), ("1000", "9000", "9 раз"), False),
        (("1000", "6000", "6 times"), ("1000", "6000", "6 раза"), False),
        (("1323", "7598", "5.7 times"), ("1323", "", "5,7 раза"), False),
    ],
)
def test_timings_are_one_group_across_files(lesson, english, russian, holds):
    paths = write(timings(*english)), write(f"<!-- lab-lang: ru -->\n\n{timings(*russian)}", "b.md")
    before = [path.read_bytes() for path in paths]
    lesson("check", "a.md", "b.md", exit=0 if holds else 1)
    lesson("check", "a.md", "b.md", "--skip-timings")
    lesson("update", "a.md", "b.md")
    assert ([path.read_bytes() for path in paths] == before) == holds
    lesson("update", "a.md", "b.md", *(["--force"] if holds else []))
    assert paths[0].read_text() == timings("1000", "5000", "5 times")
    assert paths[1].read_text("utf-8").endswith(timings("1000", "5000", "5 раз"))


@pytest.mark.parametrize(
    ("ratio", "tolerance", "holds"),
    [("9", "50", False), ("9", "80", True), ("5.5", "50", True), ("5.5", "5", False)],
)
def test_tolerance_decides_how_far_a_ratio_may_be(lesson, ratio, tolerance, holds):
    write(f"It is {marker('scale.playbook.ratio', ratio)}.")
    lesson("check", "a.md", "--tolerance", tolerance, exit=0 if holds else 1)
    assert lesson("update", "a.md", "--tolerance", tolerance)["updated"] == (
        [] if holds else ["a.md"]
    )


def test_timestamps_compare_by_changed_or_not_and_versions_are_never_stale(lesson):
    path = write(
        f"On {marker('versions', 'an old machine')}.\n\n{marker('idempotent.rewritten')}\n"
    )
    lesson("update", "a.md")
    assert "ansible-core" in path.read_text()
    other_day = re.sub(r"\d{10}\.", "1111111111.", path.read_text()).replace("ansible-core", "old")
    path.write_text(re.sub(r"(after: +)1", r"\g<1>2", other_day))
    assert lesson("update", "a.md")["updated"] == []
    path.write_text(re.sub(r"\d{10}\.\d+", "5.5", other_day))
    assert len(lesson("check", "a.md", exit=1)["stale"]) == 3


def test_a_scenario_that_did_not_match_changes_no_file(lesson):
    path = write(f"{marker('converge.apply')}\n\n{marker('scale')}\n")
    before = path.read_bytes()
    assert lesson("update", "a.md", exit=1, playbook=1100)["status"] == "mismatch"
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            f"\n{marker('converge.aply')}",
            "a.md:2: unknown marker converge.aply. Did you mean converge.apply?",
        ),
        (marker("convrege.apply"), "Did you mean converge.apply?"),
        ("\n\n<!-- lab: drift -->\ntext", "a.md:3: the marker drift is unclosed"),
        (f"<!-- lab: drift -->\n{marker('scale')}\n{END}", "a.md:2: this marker is nested"),
        (f"text\n{END}", "a.md:2: <!-- /lab --> closes nothing"),
        (f"See {marker('converge.apply')}.", "needs lines of its own"),
        (f"A <!-- lab: scale.script.ms -->1 ms.\n\nMy prose. {END}", "several lines"),
        (f"<!— lab: drift —>\n{END}", "a.md:1: a malformed marker"),
        (
            f"{marker('drift')}\n\n```\n{marker('scale')}\n",
            "a.md:3: this code fence is never closed",
        ),
        (f"<!-- lab-lang: de -->\n{marker('drift')}", "one language"),
        (f"```\n{marker('drift')}\n```\n\nand `{marker('drift')}`", "has no markers"),
    ],
)
def test_a_bad_marker_is_refused_with_its_line(lesson, text, words):
    write(text)
    assert words in lesson("update", "a.md", exit=2)["error"]["message"]


def test_every_listed_marker_can_be_pasted_and_then_holds(lesson, capsys):
    cli.run(["lesson", "markers", "converge", "idempotent", "check", "scale", "--json"])
    listed = json.loads(capsys.readouterr().out)["markers"]
    write(
        "\n\n".join(marker(e["name"]) if e["block"] else f"is {marker(e['name'])}." for e in listed)
    )
    assert len(lesson("check", "a.md", exit=1)["stale"]) >= len(listed) - 1
    lesson("update", "a.md")
    assert lesson("check", "a.md")["checked"] == len(listed) - 1
    assert lesson("update", "a.md", script=1100, playbook=5200)["updated"] == []


PROSE = [
    "Просто текст  ",
    "# Title \u2028 \x0c",
    "<!-- an ordinary comment -->",
    f"~~~\n{marker('no.such')}\n~~~",
    f"````md\n```\n{marker('drift')}\n````",
    f"Write `{marker('drift')}` there.",
    "a\tb 🚀",
]
PLACES = [
    "<!-- lab: converge.apply -->@<!-- /lab -->",
    "- item\n\n  <!-- lab: check.after -->@<!-- /lab -->",
    "1. <!--lab:scale.playbook-->@<!--/lab-->  ",
    "> <!-- lab: converge.apply.tasks -->@<!-- /lab -->",
    "Took <!-- lab: scale.script.ms -->@<!-- /lab --> ms or "
    "<!-- lab: scale.playbook.ratio -->@<!-- /lab -->.",
]


@pytest.mark.parametrize("seed", range(25))
def test_every_byte_outside_the_markers_survives(lesson, seed):
    chance = random.Random(seed)
    pieces = chance.choices(PROSE, k=6) + chance.choices(PLACES, k=3)
    chance.shuffle(pieces)
    newline = chance.choice(["\n", "\r\n", "\r"])
    template = ("\n\nText.\n\n".join(pieces) + chance.choice(["", "\n"])).replace("\n", newline)
    mark, encoding = chance.choice([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")])
    real, mode = Path("урок 1.md"), chance.choice([0o600, 0o664, 0o755])
    real.write_bytes((mark + template.replace("@", "")).encode(encoding))
    real.chmod(mode)
    Path("link.md").symlink_to(real)

    lesson("update", "link.md")
    text = real.read_bytes().decode(encoding)
    assert re.fullmatch(re.escape(mark + template).replace("@", "(?:(?!<!--).)+"), text, re.DOTALL)
    assert set(re.findall(r"\r\n|\r|\n", text)) == {newline}
    assert real.stat().st_mode & 0o777 == mode
    assert Path("link.md").is_symlink()
    blocks = [
        t for t in MarkdownIt().parse(text[len(mark) :]) if t.type == "fence" and t.info == "text"
    ]
    assert len(blocks) == sum(piece in PLACES[:4] for piece in pieces)
    assert lesson("update", "link.md")["updated"] == []
