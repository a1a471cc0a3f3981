"""Alembic's revisions, applied by `inkdigit migrate`. They import no code of the project."""
