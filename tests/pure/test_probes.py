"""The batch script runs here in the real sh; the audit's tests run it over SSH."""

import subprocess

import pytest
from markdown_it import MarkdownIt

from lab.core.errors import BadInput
from lab.core.terminal import printable
from lab.nodes.probes import definition
from lab.nodes.probes.batch import Batch
from lab.nodes.probes.definition import Probe
from lab.render import markdown


@pytest.mark.parametrize(
    ("command", "value", "reason"),
    [
        ("echo ' a '; echo b", "a \nb", None),
        ("true", "", None),
        ("printf %s 'a!b\\0012\\c\\\\ %s\nЁж'", "a!b\\0012\\c\\\\ %s\nЁж", None),
        ("""printf '%s' "it's {{ x }} \\$HOME" """, "it's {{ x }} $HOME", None),
        ("echo value; echo warning >&2", "value", None),
        ("cat", "", None),
        ("echo partial; exit 3", None, "exit code 3"),
        ("cat /no/such | sort", None, "No such file"),
        ("echo 'unclosed", None, "exit code 2"),
        ("sleep 30", None, "did not finish"),
        ("echo early; sleep 30 &", None, "did not finish"),
        ("yes", None, "more than 256 KiB"),
        ("head -c 70000 /dev/zero | tr '\\0' '\\317'", "\\xcf" * 70000, None),
        ('echo "$# $mark$limit$command"', "0", None),
        ("yes >&2", None, "did not finish"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_probe_cannot_harm_its_neighbour(command, value, reason):
    batch = Batch({"odd": Probe(command), "next": Probe("echo fine")}, seconds=1)
    output = subprocess.run(
        ["sh", "-c", batch.command], input=b"stdin", capture_output=True, timeout=20
    )
    seen = batch.observation({"host": b"a login banner\n" + output.stdout})
    assert seen.values["host"] == {"odd": value, "next": "fine"}
    assert reason in seen.problems["host"]["odd"] if reason else not seen.problems


def test_an_answer_that_breaks_off_is_unknown():
    batch = Batch({"a": Probe("echo 1"), "b": Probe("echo 2")})
    whole = subprocess.check_output(["sh", "-c", batch.command], timeout=20)
    for length in range(len(whole)):
        values = batch.observation({"host": whole[:length]}).values["host"]
        assert values["a"] in (None, "1")
        assert values["b"] is None


@pytest.mark.parametrize(
    "saved",
    [
        "ядро=uname -r\n".encode(),
        "# note\r\n\r\n  ядро = uname -r  \r\n".encode("utf-8-sig"),
        "ядро=uname -r".encode("utf-16"),
        "---\nядро: uname -r\n".encode(),
        'ядро: "uname -r"\n'.encode(),
        "ядро\t=\t'uname -r'\r".encode(),
    ],
)
def test_probe_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "p").write_bytes(saved)
    assert definition.from_file(tmp_path / "p") == {"ядро": Probe("uname -r")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a=1\nuname -r\n", "p:2: not a probe"),
        ("a=1\na=2\n", "p:2: the probe a is given twice"),
        ("probes:\n  a: id\n", "p:1: not a probe"),
        ("a=uname –r\n", "U+2013"),
        ("a=grep “x” /etc/hosts\n", "U+201C"),
        ("a=uname\u00a0-r\n", "U+00A0"),
        ("a=echo \\\n  b=1\n", "p:1: not a probe"),
        ("a[ru]=имя\n", "comes before"),
        ("# nothing\n", "no probes"),
    ],
)
def test_a_bad_probe_file_names_the_cause(tmp_path, text, words):
    (tmp_path / "p").write_text(text, "utf-8")
    with pytest.raises(BadInput) as caught:
        definition.from_file(tmp_path / "p")
    assert words in str(caught.value)


def test_escape_codes_are_shown_not_obeyed():
    assert printable("\x1b[2Jя\r\x9b\u202e") == "\\x1b[2Jя\\r\\x9b\\u202e"


def test_text_stays_text_in_markdown():
    text = "a|b <img src=x> *c* `d` [e](f) &amp; \\"
    html = MarkdownIt().enable("table").render("\n".join(markdown.table([["h"], [text]])))
    assert "<td>a|b &lt;img src=x&gt; *c* `d` [e](f) &amp;amp; \\</td>" in html
    assert MarkdownIt().parse("\n".join(markdown.fenced(["```", "x"])))[0].content == "```\nx\n"
