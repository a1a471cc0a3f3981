"""Templates, documents and their pages; labels' histories, reviewers' claims, and receipts."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_pages()
    _add_reviews()
    _create(
        "receipts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.UniqueConstraint("key", name="uq_receipts_key"),
        part_of="predictions",
    )


def _add_pages() -> None:
    _create(
        "templates",
        sa.Column("owner", sa.Text()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_templates_name", "templates", ["name", "version"])
    op.create_table(
        "forms",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_forms"),
    )
    _create(
        "documents",
        sa.Column("batch", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
    )
    _create("files", sa.Column("data", sa.LargeBinary(), nullable=False))
    _create(
        "pages",
        sa.Column("batch", sa.Text()),
        sa.Column("owner", sa.Text()),
        sa.Column("reference", sa.Text()),
        sa.Column("number", sa.Integer()),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text()),
        sa.Column(
            "form", sa.Text(), sa.ForeignKey("forms.digest", name="fk_pages_form"), nullable=False
        ),
        sa.Column("document", ID, sa.ForeignKey("documents.id", name="fk_pages_document")),
        sa.Column("file", ID),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("part", sa.Integer()),
        sa.Column("size", sa.JSON()),
        sa.Column("grids", sa.JSON(), nullable=False),
        sa.UniqueConstraint("identity", name="uq_pages_identity"),
    )
    for column in ("batch", "form", "document", "file"):
        op.create_index(f"ix_pages_{column}", "pages", [column, "id"])
    _create("pictures", sa.Column("data", sa.LargeBinary(), nullable=False), part_of="pages")
    of_a_sheet = sa.text("sheet IS NOT NULL")
    op.create_index(
        "ix_predictions_sheet",
        "predictions",
        ["sheet", "id"],
        sqlite_where=of_a_sheet,
        postgresql_where=of_a_sheet,
    )


def _add_reviews() -> None:
    for column in (
        sa.Column("revision", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("insisted", sa.Boolean(), nullable=False, server_default=sa.false()),
    ):
        op.add_column("predictions", column)
    _create(
        "label_changes",
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("insisted", sa.Boolean(), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("key", sa.Text()),
        sa.Column("reviewer", sa.Text()),
        part_of="predictions",
        key=("id", "revision"),
    )
    op.execute("UPDATE predictions SET revision = 1 WHERE label IS NOT NULL")
    op.execute(
        "INSERT INTO label_changes (id, revision, label, insisted, at) "
        "SELECT id, revision, label, insisted, labelled_at FROM predictions WHERE label IS NOT NULL"
    )
    _create(
        "claims",
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        part_of="predictions",
    )


def _create(
    name: str, *items: sa.schema.SchemaItem, part_of: str = "", key: tuple[str, ...] = ("id",)
) -> None:
    """A table with an `id`, which is that of a row of `part_of` if there is one."""
    whole = sa.ForeignKey(f"{part_of}.id", name=f"fk_{name}_id", ondelete="CASCADE")
    id = sa.Column("id", ID, *([whole] if part_of else []), nullable=False)
    op.create_table(name, id, *items, sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"))
