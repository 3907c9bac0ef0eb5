"""Comparing predicted genes with known ones."""

from netage.validation.overlaps import MatchedLaw, Overlap, overlap
from netage.validation.selection import OVERLAP_LEVEL, pick_threshold
from netage.validation.shuffled import shuffled_p

__all__ = ["OVERLAP_LEVEL", "MatchedLaw", "Overlap", "overlap", "pick_threshold", "shuffled_p"]
