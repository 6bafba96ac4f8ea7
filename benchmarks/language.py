"""Typed commands: is the right object asked for, and nothing when none is?"""

from benchmarks.data import data_folder
from benchmarks.spoken.scoring import labelled_rows, paraphrases
from benchmarks.tables import rate, section, table
from robot_stack.language.understanding import understand
from robot_stack.language.vocabulary import Vocabulary

METHOD = """
A request is right if `known` is its labelled object, with all the labelled objects as the vocabulary. Any intent but
`other` on another row counts against the parser, even if its object is unknown. The commands are HuRIC 2.1's
(Vanzo, Croce, Bastianelli, Basili and Nardi), with model-labelled intents; a few of the corpus's head nouns are wrong,
and count as misses. The parser was tuned on HuRIC and on the development paraphrases, so those rows show that it fits
them, not how it generalises. The held-out set was written after the tuning, in everyday wordings, and nothing was
changed for it. The development set grew in batches, each scored before its faults were mended: at first sight the last
four got 93% to 96% of their requests, and earlier ones, written to be awkward, as few as 69%. All paraphrases are
model-written and model-labelled, by the parser's authors, so other people's wording may do worse.
"""


def run():
    rows = []
    if data := data_folder():
        commands, vocabulary = labelled_rows(data / "commands" / "commands.jsonl")
        rows.append(_row("HuRIC", [(row["object"], row["text"]) for row in commands], vocabulary, "97%"))
    for title, file in (
        ("Development paraphrases", "paraphrases.tsv"),
        ("Held-out paraphrases", "held_out.tsv"),
    ):
        cases = paraphrases(file)
        rows.append(_row(title, cases, Vocabulary(sorted({wanted for wanted, _ in cases if wanted})), "95%"))
    header = ["Commands", "Right object", "Target", "Another known object"]
    header += ["Requests made of other talk", "Target", "Of those, acted on"]
    return section("Understanding commands", METHOD, table(header, rows), "" if data else "HuRIC is skipped: no data.")


def _row(title, cases, vocabulary, target):
    results = [(wanted, understand(text, vocabulary)) for wanted, text in cases]
    asked = [(wanted, request.known) for wanted, request in results if wanted]
    others = [request for wanted, request in results if not wanted]
    return [
        title,
        rate(sum(wanted == known for wanted, known in asked), len(asked)),
        f"≥ {target}",
        sum(known not in (wanted, None) for wanted, known in asked),
        rate(sum(request.intent != "other" for request in others), len(others)),
        "≤ 1%",
        sum(request.reason is None for request in others),
    ]
