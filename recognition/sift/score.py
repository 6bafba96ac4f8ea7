"""From the evidence for a placement to the probability that it is the object."""

import json
from functools import cache
from math import log, sqrt
from pathlib import Path

from recognition.classifiers.calibration import logistic
from recognition.sift.verification import Agreement

WEIGHTS = Path(__file__).with_name("weights.json")  # fitted on generated objects alone
GROWTHS = (0.135, 7.4)  # objects of about 50 px and 350 px across: beyond them, size tells nothing more


def probability(support: float, agreement: Agreement) -> float:
    """Matches and pixels must bear each other out, and neither colours nor letters may contradict them."""
    weights = _weights()
    evidence = weights["bias"] + sum(weights[name] * value for name, value in terms(support, agreement).items())
    return float(logistic(evidence)) * unrefuted(agreement)


def terms(support: float, agreement: Agreement) -> dict[str, float]:
    """What is weighed, by the name of its weight."""
    return {
        "support": log(support),
        "pattern": agreement.pattern,
        "layout": agreement.layout,
        "corners": agreement.corners,
        "corner_extent": sqrt(agreement.corner_extent),
        "growth": log(min(max(agreement.growth, GROWTHS[0]), GROWTHS[1])),
    }


def unrefuted(agreement: Agreement) -> float:
    """Near 0 if little of the colour is right, or if matching detail has another hue or other letters; else near 1."""
    retitled = agreement.rewritten * agreement.colour  # a series keeps its colours
    margins = 20 * (agreement.colour - 0.25), 30 * (0.22 - agreement.clash), 80 * (0.16 - retitled)
    return float(logistic(margins).prod())


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())
