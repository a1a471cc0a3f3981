"""Handwritten numbers, generated from single characters, to train the reader on."""
