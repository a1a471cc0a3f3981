"""The `inkdigit` command.

The modules that define commands import the rest of the project inside their functions, so that
help appears at once.
"""
