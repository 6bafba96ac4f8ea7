"""Whisper, kept loaded and set up for short commands."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from robot_stack.errors import InputError
from robot_stack.speech.audio import SAMPLE_RATE, Samples

# Whisper pads every clip to 30 s, and most of its time goes on that padding. It does as well with
# less, but begins to repeat itself unless some silence follows the speech.
FULL_WINDOW_S = 30
MIN_WINDOW_S = 10
TAIL_S = 4
BEAMS = 6
THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)  # with every core, the short steps of decoding wait on each other
MAX_TOKENS_A_SECOND = 7
SILENT_S = 1.5  # of a clip, at its ends
LEAST_WORDS_A_SECOND = 1.3  # in the rest; half the usual pace
MAX_NAME_TOKENS = 150

# Primes the verbs of asking. It asks for nothing by name, so an echo of it moves nothing.
_STYLE = (
    " Hand me the red one. Please fetch the other. Could you grab me a few? Where is the last one?"
    " Would you mind bringing my things? Get me the rest. Don't bring the others. Find a new one."
    " Go and get some more. I would like a big one, please. Look for the first."
)


class SpeechHypothesis(NamedTuple):
    """One way to write down a clip, and the natural logarithm of its probability."""

    text: str
    log_probability: float


def complete_hypotheses(hypotheses: list[SpeechHypothesis], seconds: float) -> list[SpeechHypothesis]:
    """Less those that stop at a pause, unless all do: being short makes them likely, and they drop the details."""
    fewest = LEAST_WORDS_A_SECOND * (seconds - SILENT_S)
    return [each for each in hypotheses if len(each.text.split()) >= fewest] or hypotheses


class Whisper:
    """A loaded model, from a folder in CTranslate2's format."""

    def __init__(self, folder: Path) -> None:
        try:
            self._whisper = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=THREADS)
        except Exception as error:  # the tokenizer raises a bare Exception
            raise InputError(f"The speech model in {folder} is damaged ({error}). Delete or replace it.") from None
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, self._whisper.model.is_multilingual, "transcribe", "en")

    def hypotheses(self, speech: Samples, names: Sequence[str]) -> list[SpeechHypothesis]:
        """The n-best list for up to 30 s of speech, best first, expecting to hear `names`."""
        seconds = len(speech) / SAMPLE_RATE
        window_s = min(FULL_WINDOW_S, max(MIN_WINDOW_S, math.ceil(seconds) + TAIL_S))
        padded = np.pad(speech, (0, window_s * SAMPLE_RATE - len(speech)))
        features = np.ascontiguousarray(self._whisper.feature_extractor(padded, padding=0)[None])
        prompt = self._prompt(names)
        (result,) = self._whisper.model.generate(
            ctranslate2.StorageView.from_array(features),
            [prompt],
            beam_size=BEAMS,
            num_hypotheses=BEAMS,
            length_penalty=0,
            return_scores=True,
            # CTranslate2 writes at most half of max_length.
            max_length=min(448, len(prompt) + 2 * math.ceil(MAX_TOKENS_A_SECOND * (seconds + 1))),
        )
        texts = (self._tokenizer.decode(tokens).strip() for tokens in result.sequences_ids)
        return complete_hypotheses(list(map(SpeechHypothesis, texts, result.scores, strict=False)), seconds)

    def _prompt(self, names: Sequence[str]) -> list[int]:
        """Tokens of made-up earlier speech, which bias decoding towards the names and towards requests."""
        tokenizer = self._tokenizer
        objects = tokenizer.encode(f" Objects: {', '.join(names)}".replace("_", " "))[:MAX_NAME_TOKENS]
        text = [token for token in objects + tokenizer.encode("." + _STYLE) if token < tokenizer.eot]
        return [tokenizer.sot_prev, *text, *tokenizer.sot_sequence, tokenizer.no_timestamps]
