"""Measuring a digit model."""
