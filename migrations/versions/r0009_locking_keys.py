"""The keys made so far have closed the service to callers with no key, and keep it closed."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "keys", sa.Column("locks_service", sa.Boolean(), nullable=False, server_default=sa.true())
    )
