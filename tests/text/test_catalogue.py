import re
from pathlib import Path
from string import Formatter

import pytest

import covey
from covey.text import Text, catalogue

SOURCE = Path(covey.__file__).parent
AREAS = sorted(path.stem for path in (SOURCE / "text" / "catalogue").glob("*.toml"))


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_say_the_same_things(area):
    for key, entry in catalogue(area).items():
        assert placeholders(entry["en"]) == placeholders(entry["zh"]), key
        assert placeholders(entry.get("en_one", "")) <= placeholders(entry["en"]) | {"n"}, key


def test_every_key_in_the_source_exists():
    source = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    keys = set(re.findall(r'Text\(\s*"(\w+)\.(\w+)"\s*[,)]', source))
    assert len(keys) > 100
    assert [f"{area}.{key}" for area, key in keys if key not in catalogue(area)] == []


def test_options_are_spelled_for_the_front_but_values_are_not_touched():
    text = Text("table.no_start", id="--a-b {c}")
    assert text.render().startswith("--init-rows names “--a-b {c}”")
    assert text.render(keywords=True).startswith("`init_rows` names “--a-b {c}”")
