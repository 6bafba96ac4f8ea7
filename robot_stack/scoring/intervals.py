"""Success rates with their uncertainty."""

from scipy.stats import binomtest


def interval(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    low, high = binomtest(int(successes), int(trials)).proportion_ci(method="wilson")
    return float(low), float(high)


def rate(successes: int, trials: int) -> str:
    """For instance `95.0% (190/200; 91 to 97)`."""
    if not trials:
        return "no trials"
    low, high = interval(successes, trials)
    return f"{successes / trials:.1%} ({successes}/{trials}; {100 * low:.0f} to {100 * high:.0f})"
