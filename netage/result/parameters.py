"""The settings of an analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """Everything besides the inputs that decides a result."""

    methods: tuple[str, ...]
    thresholds: int
    centralities: tuple[str, ...]
    permutations: int
    level: float
    seed: int
    restart: dict[str, float]
    negative_controls: tuple[str, ...]
