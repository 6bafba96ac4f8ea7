from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from robot_stack.errors import InputError
from robot_stack.files.config import MAX_YAML_BYTES, read_yaml


class Item(BaseModel, extra="forbid"):
    name: str
    colour: Literal["red", "green"] = "red"
    mass: float = 1.0


class Settings(BaseModel, extra="forbid"):
    seed: int = 0
    items: list[Item] = []


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_text(text, encoding)
        return read_yaml(tmp_path / "mine.yaml", Settings)

    return from_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_mean_what_people_mean_by_them(read, encoding):
    settings = read("seed: 010\r\nitems:\r\n- &a {name: no, mass: 5e-2}\r\n- {<<: *a, name: é}\r\n", encoding)
    assert settings == Settings(seed=10, items=[Item(name="no", mass=0.05), Item(name="é", mass=0.05)])


def test_a_choice_may_be_in_any_case(read):
    assert read("items: [{name: Red, colour: GREEN}]").items == [Item(name="Red", colour="green")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("items: [{name: a, color: red}]", r'"items\[0\].color". Did you mean "colour".*name, colour, mass'),
        ("items: [{name: a, colour: rde}]", r"items\[0\].colour.*rde.*'red' or 'green'"),
        ("items: [{mass: 1}]", r'"items\[0\].name" is missing'),
        ("seed: 1\nseed: 2", 'line 2.*"seed" is given twice'),
        ("items:\n\t- name: a", "line 2.*spaces"),
        ("```yaml\nseed: 1\n```", "line 1.*Delete the ``` lines"),
        ("# nothing yet", "empty. Valid keys: seed, items"),
        ("seed:\u00a01\nitems: []", "no-break spaces"),
        ("- 1", "seed, items"),
        ("seed: !!python/name:os.getcwd", "not valid YAML"),
        ("items: &a [*a]", "aliases expand"),
        ("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases expand"),
        ("items: " + "[" * 5000, "nested"),
        ("#" * (MAX_YAML_BYTES + 1), "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_the_file_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        read(text)


PIECES = ["seed", "items", "name", ": ", "- ", "\n", "  ", "[", "]", "{", "}", ",", "&a ", "*a", "<<", "? ", "1", "1e9"]
TAGS = ["!!int ", "!!float ", "!!bool ", "!!binary ", "!!timestamp ", "!!set ", "!!omap ", "---\n", '"\\U99999999"']


@pytest.mark.parametrize("pieces", [PIECES, PIECES + TAGS])
@given(source=st.data())
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, source):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_bytes(source.draw(st.lists(st.sampled_from(pieces)).map("".join).map(str.encode) | st.binary()))
    with suppress(InputError):
        assert isinstance(read_yaml(path, Settings), Settings)
