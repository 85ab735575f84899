"""Readers, one per format, and writers."""
