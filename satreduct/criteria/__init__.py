"""Criteria, turned into constraints for the engines."""
