"""Text to plain words: one spelling for case, contractions, punctuation and plurals."""

import re
import unicodedata
from collections.abc import Sequence

type Words = tuple[str, ...]

PAUSE = ","
STOP = "."
PUNCTUATION = frozenset([PAUSE, STOP])
POSSESSIVE = "'s"

_NORMALISATIONS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"\s+(?=n't\b|'(s|d|m|ll|re|ve)\b)": "",
        r"\b(can'?t|cannot)\b": "could not",
        r"\b(won't|wont)\b": "will not",
        r"\b(do|does|did|is|are|was|would|could|should|have|has|must|need)n'?t\b": r"\1 not",
        r"\blet'?s\b": "let us",
        r"\b(where|there|what|that|here|who)'?s\b": r"\1 is",
        r"\b(it|he|she|how)'s\b": r"\1 is",
        r"'s(?= (on|in|at|by|under|behind|next|near|over|out|too|here|there|not|an?|the|gone|missing|lost)\b)": " is",
        r"'s(?= \w{2,}ing\b(?! \w)| (ringing|sitting|lying|standing) )": " is",
        r"\b(today|yesterday)'s\b": "the",
        r"\bwhere'd\b": "where did",
        r"\bi'?m\b": "i am",
        r"\bid(?= like| love)": "i would",
        r"'d\b": " would",
        r"'ll\b": " will",
        r"'re\b": " are",
        r"'ve\b": " have",
        r"\bgimme\b": "give me",
        r"\blemme\b": "let me",
        r"\bwanna\b": "want to",
        r"\bgonna\b": "going to",
        r"\bgotta\b": "have to",
        r"\b(u|ya)\b": "you",
        r"\b(pls|plz|plese|pleas|pleae|plase|pleese)\b": "please",
        r"\b(um|uh|er)(?:m|h|r)+\b": r"\1",
        r"\b(the|an?|my|some)[,. ]+(?:um|uh|er)\b[,. ]*": r"\1 ",
        r"^\W*please to\b": "please",
        r"\b(the|an?|my|me|to)(?:,? \1)+\b(?![-'])": r"\1",
        r"\bpickup(?= (the|an?|my) )": "pick up",
        r"\bgoto\b": "go to",
        r"\b(too|2) me\b": "to me",
        r"\b4 me\b": "for me",
        r"\bnevermind\b": "never mind",
        r"\b(left|right) ?-?most\b": r"\1most",
        r"&|(?<!\S)\+(?!\S)": " and ",
        r"\*+(\w[^*]*)\*+": r"\1",
        r"[:;]-?\)": " ",
        # Symbols in names, as they are spoken.
        r"\b([a-g])[ -]sharp\b": r"\1#",
        r"\b(\w)[ -]plus[ -]plus\b": r"\1++",
        r"(?<=\d) point (?=\d)": ".",
        r"(?<=\d) ?(per ?cent\b|%)": "%",
        # Words as they are commonly misheard or mistyped, where nothing else makes sense.
        r"\b(bring|get|give|hand|fetch|grab|pass) the(?= an? )": r"\1 me",
        r"^\W*(let|hit) me(?= (an?|the|my) )": "get me",
        r"(?<=[,.] )place(?=\W*$)": "please",
        r"^\W*i am like(?= an? .*please)": "i would like",
        r"^\W*(please )?and,? me(?= (an?|the|my|that) )": "hand me",
        r"^\W*(please )?(fined?|fiend|fnd|fidn)(?= (me|an?|the|my) )": "find",
        r"\b(bing|brin|brign|birng|brink|fech|fetc|fitch|vetch)(?= (me|an?|the|my) )": "bring",
        r"\b(retre?i?ve|retriev|delive?r|delver|garb|grap)(?= (me|an?|the|my) )": "fetch",
        r"\b(locat|loacte|lcoate)\b": "locate",
        r"\b(serch|seach|sarch|serach)\b": "search",
        r"\b(bring|get|give|hand|find|grab|fetch) me and(?= [aeiou]\w+)": r"\1 me an",
    }.items()
]
_WORD = re.compile(r"'s\b|[,.]|[^\s,.']+")
_NUMBER_WITH_MARKS = re.compile(r"(\d+(?:[.,:/-]\d+)+%?)")  # "1.5%" is not "15%", nor "1/2" the same as "1-2"
_MARKS_IN_NAMES = "'#%*@"
_EMOJI_STYLE = "\ufe0f"
_SUBJECTS = frozenset(["i", "you", "we", "he", "she", "they", "someone", "somebody", "anyone"])
_BEFORE_NOUN = re.compile(r"an?|any|whichever|whatever|the|my|that|this|one|red|green|blue|big|small|tall|tin")
_IRREGULAR = {"knives": "knife", "mice": "mouse", "loaves": "loaf", "scarves": "scarf"}


def split_words(text: str) -> Words:
    """Lower-case words, with PAUSE and STOP for punctuation and "could" for the verb "can"."""
    text = re.sub("[\u2018\u2019`\u00b4]", "'", text)
    text = unicodedata.normalize("NFKC", text).casefold()
    for pattern, plain in _NORMALISATIONS:
        text = pattern.sub(plain, text)
    text = re.sub(r"\s-+\s", PAUSE, text)
    words: list[str] = []
    for index, piece in enumerate(_NUMBER_WITH_MARKS.split(text)):
        is_number = index % 2
        words += [piece] if is_number else _WORD.findall("".join(map(_plain_character, piece)))
    return tuple(
        "could" if word == "can" and _is_modal(before, after) else word
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
    )


def join_words(words: Sequence[str]) -> str:
    """Words as text again, for a message."""
    return " ".join(words).replace(f" {POSSESSIVE}", POSSESSIVE).replace(f" {PAUSE}", PAUSE)


def word_at(words: Words, index: int) -> str:
    """The word at `index`; "" before the start and past the end."""
    return words[index] if 0 <= index < len(words) else ""


def singulars(word: str) -> Words:
    """What `word` might be the plural of; the vocabulary settles which."""
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    if len(word) < 3 or not word.endswith("s") or word.endswith("ss"):
        return ()
    if word.endswith("ies"):
        return (word[:-1], word[:-3] + "y")
    if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        return (word[:-1], word[:-2])
    return (word[:-1],)


def listed(items: Sequence[str], last: str = "and") -> str:
    """Items as a sentence lists them: "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _plain_character(character: str) -> str:
    if character in ".!?;\n\u3002":
        return STOP
    if character in ",:()\u2013\u2014":
        return PAUSE
    category = unicodedata.category(character)
    if category == "So":
        return f" {character} "  # an emoji is a word of its own
    is_kept = character in _MARKS_IN_NAMES or category[0] in "LMN" or category in ("Sm", "Sc")
    return character if is_kept and character != _EMOJI_STYLE else " "


def _is_modal(before: str, after: str) -> bool:
    """Whether a "can" between these two words is the verb."""
    if before in _SUBJECTS or (before in ("where", "how", "robot") and after not in ("", "please", PAUSE, STOP)):
        return True
    return after in _SUBJECTS | {"be"} and not _BEFORE_NOUN.fullmatch(before)
