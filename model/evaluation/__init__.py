"""Measuring a digit model or a reader on labelled sets."""
