"""Heuristics and criteria side by side, over many tables."""

from satreduct.analysis.compare.result import Comparison
from satreduct.analysis.compare.survey import compare

__all__ = ["Comparison", "compare"]
