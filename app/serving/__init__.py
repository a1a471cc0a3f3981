"""From handwriting to a reply, and to an entry in the log. No HTTP here.

`requests`, `engines` and `replies` need no database, and the command line uses them too.
The rest lets one process answer many callers at once.
"""
