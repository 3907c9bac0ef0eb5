"""Absolute risk under competing risks."""
