import re
import string
import tomllib

import click
import pytest
from support import ROOT

from lab import cli
from lab.base import i18n
from lab.scenario import load
from lab.scenario.model import Text

CATALOG = {
    f"{path.stem}.{key}": entry
    for path in (ROOT / "lab/base/messages").glob("*.toml")
    for key, entry in tomllib.loads(path.read_text("utf-8")).items()
}
SOURCE = "\n".join(path.read_text("utf-8") for path in (ROOT / "lab").rglob("*.py"))
AREAS = "|".join({key.partition(".")[0] for key in CATALOG})


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_every_message_is_in_both_languages_with_the_same_fields():
    for key, entry in CATALOG.items():
        assert set(entry) == {"en", "ru"}, key
        if isinstance(entry["en"], list):
            assert (len(entry["en"]), len(entry["ru"])) == (2, 3), key
            continue
        assert fields(entry["en"]) == fields(entry["ru"]), key
        assert not re.search("[а-я]", entry["en"]), key
        assert re.search("[а-яА-Я]", entry["ru"]) or entry["ru"] == entry["en"] == "Ansible", key


def test_every_key_in_the_source_has_a_message():
    used = set(re.findall(rf'"((?:{AREAS})\.[a-z_]+)"', SOURCE))
    assert {key for key in used if not key.endswith((".yml", "."))} - set(CATALOG) == set()


def commands(group, context):
    yield context
    for name in group.list_commands(context) if isinstance(group, click.Group) else []:
        command = group.get_command(context, name)
        yield from commands(command, click.Context(command, context, name))


def test_every_command_has_help_in_both_languages():
    root = cli.Root("lab", params=cli.shared_options())
    for context in commands(root, click.Context(root, info_name="lab")):
        assert context.get_help().startswith("Usage: lab")
        with i18n.speaking("ru"):
            assert context.get_help().startswith("Вызов: lab")


def texts(value):
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts(each)
    elif hasattr(value, "model_fields_set"):
        yield from texts(vars(value))


def test_built_in_scenarios_speak_both_languages():
    found = [
        t
        for each in load.listed("scenarios") + load.listed("exercises")
        for t in texts(each.definition)
    ]
    assert len(found) > 300
    assert [text for text in found if not (text.en and text.ru)] == []


@pytest.mark.parametrize(
    ("amount", "russian", "english"),
    [
        (1, "1 раз", "1 time"),
        (2, "2 раза", "2 times"),
        (4.96, "5 раз", "5 times"),
        (5.74, "5,7 раза", "5.7 times"),
        (11, "11 раз", "11 times"),
        (12, "12 раз", "12 times"),
        (21, "21 раз", "21 times"),
        (22, "22 раза", "22 times"),
    ],
)
def test_nouns_agree_with_their_number(amount, russian, english):
    assert i18n.counted("result.times", amount) == english
    with i18n.speaking("ru"):
        assert i18n.counted("result.times", amount) == russian


@pytest.mark.parametrize(
    ("environ", "language"),
    [
        ({}, "en"),
        ({"LANG": "ru_RU.UTF-8"}, "ru"),
        ({"LANG": "ru_RU.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LAB_LANG": "en", "LC_ALL": "ru_RU.UTF-8"}, "en"),
        ({"LAB_LANG": "ru", "LC_ALL": "C"}, "ru"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_language_follows_the_environment(environ, language):
    assert i18n.from_environment(environ) == language
