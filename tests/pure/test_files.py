import subprocess

import pytest

from lab.ansible.readable import require_inventory
from lab.core.errors import BadInput
from lab.core.files import read_text
from lab.nodes.probes import definition
from lab.scenario import document
from lab.scenario.actions.local import interpreter


@pytest.mark.parametrize(
    "saved",
    [
        b"a\nb\n\xff\n",
        b"\xef\xbb\xbfa\nb\n\xff\n",
        b"a\r\nb\r\n\xff",
        b"a\rb\r\xff",
        "Њ\nЊ\n".encode("utf-16") + b"\x00\xd8\x00\x00",
        b"a\nb\n\0",
    ],
)
def test_the_line_of_a_bad_byte(tmp_path, saved):
    (tmp_path / "f").write_bytes(saved)
    with pytest.raises(BadInput, match=r"f:3: .*not UTF-8"):
        read_text(tmp_path / "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_marked_file_is_saved_as_it_was(tmp_path, encoding):
    (tmp_path / "f").write_bytes("\ufeffя\r\n".encode(encoding))
    file = read_text(tmp_path / "f")
    assert (file.text, file.encode(file.text)) == ("я\r\n", file.raw)


@pytest.mark.parametrize(
    ("first_line", "flag"),
    [
        ("#!/usr/bin/env -S bash -e", "e"),
        ("#!/usr/bin/env bash", "B"),
        ("#! /bin/bash -e -u\r", "u"),
        ("\ufeff#!/bin/bash", "B"),
    ],
)
def test_a_script_runs_by_its_first_line(tmp_path, first_line, flag):
    (tmp_path / "s").write_text(f"{first_line}\n", "utf-8")
    argv = [*interpreter(read_text(tmp_path / "s")), "-c", "echo $-"]
    assert flag in subprocess.check_output(argv, text=True, timeout=20)


def inventory(path):
    require_inventory(str(path))


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (definition.from_file, "a = echo 1—2 '“x”' # it’s – fine\n"),
        (inventory, "# узлы\u00a0— все\n; и\u00a0так\nweb1 title=“Магазин\u00a0№1”\n"),
        (document.read, "a: один\u00a0— два\n"),
    ],
)
def test_typography_in_comments_and_values_is_only_text(tmp_path, read, text):
    (tmp_path / "f").write_text(text, "utf-8")
    read(tmp_path / "f")
    (tmp_path / "f").write_text(f"{text}b\u00a0c = d\n", "utf-8")
    with pytest.raises(BadInput, match=f"f:{text.count(chr(10)) + 1}: "):
        read(tmp_path / "f")


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (inventory, "[web]\nweb1\u00a0ansible_user=me\n", r"f:2: .*U\+00A0"),
        (document.read, "a: 1\nb:\u00a02\nc: 3\n", r"f:2: .*U\+00A0"),
        (document.read, "a: |\n  x\n  \ty\nb: 1\nc: 2\nd: e: f\n", "f:6: not valid YAML"),
        (document.read, "```yaml\na: 1\n```\n", "f:1: not valid YAML.*Markdown"),
    ],
)
def test_a_pasted_character_is_blamed_only_where_it_is_the_cause(tmp_path, read, text, words):
    (tmp_path / "f").write_text(text, "utf-8")
    with pytest.raises(BadInput, match=words):
        read(tmp_path / "f")
