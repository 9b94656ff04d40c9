"""Intervals for a mean whose values are not independent: tasks share templates, and episodes share a stream."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special


@dataclass(frozen=True)
class Estimate:
    mean: float
    variance: float  # of the mean
    freedom: float

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        reach = float(special.stdtrit(self.freedom, (1 + level) / 2)) * math.sqrt(self.variance)
        return self.mean - reach, self.mean + reach

    @property
    def p(self) -> float:
        """Two-sided, against a mean of zero."""
        if self.variance == 0:
            return float(self.mean == 0)
        return float(2 * special.stdtr(self.freedom, -abs(self.mean) / math.sqrt(self.variance)))


def estimate(values: Any, *clusters: Any, outcomes: bool = False) -> Estimate:
    """The mean, with a jackknife variance over up to two crossed groupings, such as templates and streams.

    A grouping with one group says nothing and is left out. With `outcomes`, the values are differences between
    successes, and a handful that happen to agree are not taken for certainty.
    """
    values = np.asarray(values, dtype=float)
    if len(clusters) > 2:
        raise ValueError("An interval takes at most two groupings, such as templates and streams.")
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan, math.nan, math.nan)
    groupings = [pd.factorize(np.asarray(labels), use_na_sentinel=False)[0] for labels in clusters]
    groupings = sorted((codes for codes in groupings if codes.max()), key=np.max, reverse=True)
    variance, freedom = _jackknife(values, groupings[0] if groupings else np.arange(len(values)))
    if len(groupings) == 2:
        fine, coarse = groupings
        second, few = _jackknife(values, coarse)
        both, _ = _jackknife(values, pd.factorize(fine * len(values) + coarse)[0])
        total = variance + max(second - both, 0)  # Cameron, Gelbach and Miller's sum, never below its first term
        spread = variance**2 / freedom + second**2 / few
        variance, freedom = total, max(total**2 / spread, few) if spread else freedom  # Satterthwaite's
    # Agresti and Min's: as if half a pair had been seen of each of the four kinds.
    independent = (len(values) * values.var() + outcomes) / (len(values) + 2 * outcomes) ** 2
    return Estimate(float(values.mean()), max(variance, float(independent)), freedom)


def _jackknife(values: Any, codes: Any) -> tuple[float, float]:
    sums, sizes = np.bincount(codes, values), np.bincount(codes)
    without_each = (values.sum() - sums) / (len(values) - sizes)
    return float((len(sums) - 1) * np.mean((without_each - values.mean()) ** 2)), len(sums) - 1


def mean_interval(values: Any, *clusters: Any, level: float = 0.95) -> tuple[float, float, float]:
    """The mean and its interval, for amounts and paired differences. For a share of hits, see `rate_interval`."""
    found = estimate(values, *clusters, outcomes=bool(np.isin(np.asarray(values, dtype=float), (-1, 0, 1)).all()))
    return found.mean, *found.interval(level)


def rate_interval(hits: Any, *clusters: Any, level: float = 0.95) -> tuple[float, float, float]:
    """Wilson's interval, for as many independent trials as the clustered ones are worth."""
    found = estimate(hits, *clusters)
    rate, z = found.mean, float(special.ndtri((1 + level) / 2))
    if found.variance > 0:
        trials = rate * (1 - rate) * (z / (found.interval(level)[1] - rate)) ** 2
    else:  # all alike: nothing shows that a group's trials differ, so each group counts once
        trials = found.freedom + 1 if len(hits) > 1 else 1
    centre = (rate * trials + z**2 / 2) / (trials + z**2)
    reach = z * math.sqrt(trials * rate * (1 - rate) + z**2 / 4) / (trials + z**2)
    return rate, min(max(centre - reach, 0), rate), max(min(centre + reach, 1), rate)


def holm(p_values: Any) -> Any:
    """Adjusted so that the chance of any false finding among them all stays within the level. NaN stays NaN."""
    ordered = pd.Series(np.asarray(p_values, dtype=float)).sort_values()
    return (ordered * (ordered.count() - np.arange(len(ordered)))).cummax().clip(upper=1).sort_index().to_numpy()


def kappa(first: pd.Series, second: pd.Series) -> float:
    """Cohen's, for two columns of yes or no: their agreement beyond chance. NaN if neither ever varies."""
    chance = first.mean() * second.mean() + (~first).mean() * (~second).mean()
    return float(((first == second).mean() - chance) / (1 - chance)) if chance < 1 else math.nan


def tasks_needed(
    gain: float, disagreement: float = 0.3, design_effect: float = 1.0, *, power: float = 0.8, level: float = 0.95
) -> int:
    """Paired tasks that it takes to detect a gain in success, such as 0.05 for five points.

    `disagreement` is the share of tasks that only one of the two agents solves. `design_effect` is how many times
    the variance exceeds that of independent tasks.
    """
    if not (0 < gain < 1 and 0 < power < 1 and 0 < level < 1 and 0 <= disagreement <= 1):
        raise ValueError("The gain, disagreement, power and level are shares between 0 and 1: five points are 0.05.")
    z = special.ndtri((1 + level) / 2) + special.ndtri(power)
    return math.ceil(z**2 * (max(disagreement, gain) - gain**2) * design_effect / gain**2)
