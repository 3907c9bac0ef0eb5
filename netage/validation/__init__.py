"""Comparing predicted genes with known ones, and with GO terms."""

from netage.validation.overlaps import MatchedLaw, Overlap, overlap
from netage.validation.selection import OVERLAP_LEVEL, Picker

__all__ = ["OVERLAP_LEVEL", "MatchedLaw", "Overlap", "Picker", "overlap"]
