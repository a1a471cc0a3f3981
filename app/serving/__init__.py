"""From handwriting to a reply, and to an entry in the log. No HTTP here.

`engines`, `replies` and `recording` are plain functions and data, which the command line and the
worker use too. The rest lets one process answer many callers at once.
"""
