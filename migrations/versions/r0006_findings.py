"""A data set keeps what was found in it when it was uploaded."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("findings", sa.JSON()))
