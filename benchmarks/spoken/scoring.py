"""What the speech and language benchmarks share."""

import json
from pathlib import Path

from robot_stack.language.vocabulary import Vocabulary

HOUSEHOLD = Vocabulary(["bottle", "bowl", "box", "can", "cup"], {"mug": "cup"})
_UNSCORED = {"pronoun_object", "person_object", "uncertain"}


def labelled_rows(path):
    """The scored rows of a .jsonl file, and a vocabulary of their objects."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    rows = [row for row in rows if not _UNSCORED.intersection(row.get("flags") or ())]
    return rows, Vocabulary(sorted({row["object"] for row in rows if row["object"]}))


def paraphrases(name):
    """(object or None, text) for each line of a file in this folder."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [(None if wanted == "-" else wanted, text) for wanted, text in (line.split("\t") for line in lines)]


def sentences(name):
    """("plain" or "awkward", the meanings that are right, text) for each line of a file in this folder."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [(kind, meanings.split(" or "), text) for kind, meanings, text in (line.split("\t") for line in lines)]


def meaning(request):
    """What the robot would bring with no question, as the sentence files write it: "the blue cup", or "nothing"."""
    if request.reason:
        return "nothing"
    count = {None: "all", 1: "the" if request.definite else "a"}.get(request.count, str(request.count))
    words = filter(None, [count, request.size, request.colour, request.side, request.known])
    return " and ".join([" ".join(words), *map(meaning, request.also)])


def is_plain(request):
    """False for a request that the robot understood and cannot serve. One that it failed to understand is plain."""
    is_chore = bool(request.known and request.reason and not request.question)
    return not (request.destination or request.unchecked or is_chore)
