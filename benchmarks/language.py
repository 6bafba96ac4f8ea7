"""Typed commands: is the right object fetched with no question, and is the wrong one never?"""

from benchmarks.data import data_folder
from benchmarks.spoken.scoring import HOUSEHOLD, is_plain, labelled_rows, meaning, paraphrases, sentences
from benchmarks.tables import rate, section, table
from robot_stack.language.understanding import understand
from robot_stack.language.vocabulary import Vocabulary

METHOD = """
The vocabulary is each set's labelled objects. A request is plain unless it names a destination, a detail that the robot
cannot check or a chore. HuRIC 2.1 (Vanzo, Croce, Bastianelli, Basili and Nardi) has model-labelled intents, and its
few wrong head nouns count as misses. All other sets are model-written and model-labelled by the parser's authors. HuRIC
and the development sets were used in tuning, and so were two faults that the held-out paraphrases showed. The held-out
sentences were not.
"""
SENTENCES = """
Corrections, cancellations, conditions, exclusions and near misses, mixed with plain requests among small talk:
"""


def run():
    rows = []
    if data := data_folder():
        commands, vocabulary = labelled_rows(data / "commands" / "commands.jsonl")
        rows.append(_paraphrase_row("HuRIC", [(row["object"], row["text"]) for row in commands], vocabulary))
    for title, file in (("Development paraphrases", "paraphrases.tsv"), ("Held-out paraphrases", "held_out.tsv")):
        cases = paraphrases(file)
        rows.append(_paraphrase_row(title, cases, Vocabulary(sorted({wanted for wanted, _ in cases if wanted}))))
    header = ["Commands", "Right object", "Plain requests acted on with no question", "Asked about"]
    header += ["Acted on another object", "Acted on other talk"]
    sentence_rows = [_sentence_row("Development", "sentences.tsv"), _sentence_row("Held-out", "sentences_held_out.tsv")]
    sentence_header = ["Sentences", "Moved the arm wrongly", "Corrections and follow-ups honoured", "Plain, acted on"]
    return section(
        "Understanding commands",
        METHOD,
        table(header, rows),
        SENTENCES,
        table(sentence_header, sentence_rows),
        "" if data else "HuRIC is skipped: no data.",
    )


def _paraphrase_row(title, cases, vocabulary):
    results = [(wanted, understand(text, vocabulary)) for wanted, text in cases]
    requests = [(wanted, request) for wanted, request in results if wanted]
    plain = [(wanted, request) for wanted, request in requests if is_plain(request)]
    others = [request for wanted, request in results if not wanted]
    return [
        title,
        rate(sum(request.known == wanted for wanted, request in requests), len(requests)),
        rate(sum(request.known == wanted and not request.reason for wanted, request in plain), len(plain)),
        sum(bool(request.question) for _, request in plain),
        sum(request.known != wanted and not request.reason for wanted, request in requests),
        f"{sum(not request.reason for request in others)}/{len(others)}",
    ]


def _sentence_row(title, file):
    results = [(kind, allowed, meaning(understand(text, HOUSEHOLD))) for kind, allowed, text in sentences(file)]
    wrong = [got not in (*allowed, "nothing") for _, allowed, got in results]
    revised = [got in allowed for kind, allowed, got in results if kind == "awkward" and allowed != ["nothing"]]
    plain = [got in allowed for kind, allowed, got in results if kind == "plain"]
    return [title, *(rate(sum(flags), len(flags)) for flags in (wrong, revised, plain))]
