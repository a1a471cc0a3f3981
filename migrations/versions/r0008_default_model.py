"""An admin may choose the model that answers when a request names none."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("models", sa.Column("is_default", sa.Boolean()))
