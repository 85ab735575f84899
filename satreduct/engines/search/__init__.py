"""The tuned enumerator of minimal hitting sets. docs/search.md explains it."""

from satreduct.engines.search.engine import Search

__all__ = ["Search"]
