"""Reads a YAML file into a pydantic model, with messages that name the file, key and choices."""

import difflib
import warnings
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from robot_stack.errors import InputError
from robot_stack.files.folders import check_file

MAX_YAML_BYTES = 100_000
MAX_YAML_VALUES = 20_000  # with aliases expanded
MAX_YAML_DEPTH = 30
MAX_PROBLEMS_NAMED = 8
NO_BREAK_SPACE = "\u00a0".encode()
_HINTS = {r"'\t'": " Indent with spaces, not tabs.", "'`'": " Delete the ``` lines that were copied with it."}


class _BoundedComposer(Composer):
    """Stops at the limits as it reads, before the time is spent on the rest."""

    _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._values += 1
        if self.depth >= MAX_YAML_DEPTH:
            raise YAMLError(f"it is nested more than {MAX_YAML_DEPTH} deep")
        if self._values > MAX_YAML_VALUES:
            raise YAMLError(f"it holds more than {MAX_YAML_VALUES:,} values")
        return super().compose_node(parent, index)


class _PlainConstructor(SafeConstructor):
    """Builds lists, dicts and plain values. A date stays text, and an OpenCV matrix is a dict."""

    def construct_document(self, node: Node) -> Any:
        _check_tree(node)
        return super().construct_document(node)


_PlainConstructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
_PlainConstructor.add_multi_constructor(
    "tag:yaml.org,2002:opencv-", lambda constructor, _, node: constructor.construct_mapping(node, deep=True)
)


def read_yaml[Model: BaseModel](path: str | Path, model: type[Model]) -> Model:
    """The file's settings, checked against `model`."""
    path = Path(path)
    check_file(path, "YAML", MAX_YAML_BYTES)
    settings = parse_yaml(path.read_bytes(), path)
    if settings is None:
        raise InputError(f"{path} is empty. Valid keys: {', '.join(_keys_at(model, ()))}.")
    return validated(settings, model, path)


def parse_yaml(content: bytes, path: Path, first_of_many: bool = False) -> Any:
    """A YAML 1.2 or JSON document as lists, dicts and plain values; None if it is empty.

    Args:
        content: the file's bytes.
        path: names the file in messages.
        first_of_many: allow further documents after a `---`, and leave them unread.
    """
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _BoundedComposer
    yaml.Constructor = _PlainConstructor
    try:
        with warnings.catch_warnings(action="ignore"):
            return next(yaml.load_all(content), None) if first_of_many else yaml.load(content)
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = " ".join(filter(None, [error.context, error.problem]))
        hint = "".join(advice for character, advice in _HINTS.items() if character in problem)
        if NO_BREAK_SPACE in content:
            hint += " It holds no-break spaces, as text copied from a web page does: type them again as spaces."
        raise InputError(f"{path}{line}: not valid YAML: {problem}.{hint}") from None
    except ReaderError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None
    except (YAMLError, ValueError, LookupError, TypeError, AttributeError, AssertionError, OverflowError) as error:
        raise InputError(f"{path} cannot be read as YAML: {error}.") from None


def validated[Model: BaseModel](settings: object, model: type[Model], path: Path) -> Model:
    """`settings` as a `model`, or an InputError with a line for each problem."""
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        mended = [_lower_case_choice(settings, problem) for problem in error.errors()]
        if any(mended):
            return validated(settings, model, path)
        problems = [_describe(problem, model) for problem in error.errors()[:MAX_PROBLEMS_NAMED]]
        raise InputError("\n".join(f"{path}: {problem}" for problem in problems)) from None


def _lower_case_choice(settings: Any, problem: ErrorDetails) -> bool:
    """Mend a choice that is wrong only in its case, like `table: Wood`. Returns whether it was one."""
    given = problem["input"]
    if problem["type"] != "literal_error" or not isinstance(given, str):
        return False
    if given == given.lower() or f"'{given.lower()}'" not in problem["msg"]:
        return False
    try:
        holder, key = reduce(getitem, problem["loc"][:-1], settings), problem["loc"][-1]
        is_mended: bool = holder[key] == given
    except LookupError, TypeError:  # the location names a branch of a union, and not a key
        return False
    if is_mended:
        holder[key] = given.lower()
    return is_mended


def _check_tree(root: Node) -> None:
    """Refuse a key given twice, and aliases that blow the document up or make it endless."""
    waiting = [root]
    for node in waiting:
        if isinstance(node, SequenceNode):
            waiting += node.value
        elif isinstance(node, MappingNode):
            seen = set()
            for key, value in node.value:
                if isinstance(key, ScalarNode):
                    if key.value in seen:
                        problem = f'the key "{key.value}" is given twice; keep one'
                        raise MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                    seen.add(key.value)
                waiting += [key, value]
        if len(waiting) > MAX_YAML_VALUES:
            raise YAMLError(f"its aliases expand to more than {MAX_YAML_VALUES:,} values")


def _describe(problem: ErrorDetails, model: type[BaseModel]) -> str:
    """One of pydantic's problems, in the words of the file: its key, its value and the choices."""
    location, kind = problem["loc"], problem["type"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    key = key.lstrip(".")
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        choices = _keys_at(model, location[:-1])
        close = difflib.get_close_matches(str(location[-1]).lower(), choices, n=1)
        hint = f' Did you mean "{close[0]}"?' if close else ""
        return f'unknown key "{key}".{hint} Valid keys: {", ".join(choices)}.'
    if kind == "missing":
        return f'"{key}" is missing.'
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if kind == "model_type":
        message = f"Input should be `key: value` pairs of {', '.join(_keys_at(model, location))}"
    if not key or (kind == "value_error" and isinstance(problem["input"], dict)):
        return f"{key}: {message}.".removeprefix(": ")
    given = "empty" if problem["input"] is None else f"{problem['input']!r:.60}"
    return f'"{key}" is {given}. {message}.'


def _keys_at(model: type[BaseModel], location: Sequence[int | str]) -> list[str]:
    """The keys of the model that `location` leads to."""
    for part in location:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if isinstance(part, str) and part in fields:
            model = next(_models_in(fields[part].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
