"""What the speech and language benchmarks share."""

import json
from pathlib import Path

from robot_stack.language.vocabulary import Vocabulary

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
