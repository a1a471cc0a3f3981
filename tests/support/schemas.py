import sqlalchemy as sa


def back_to_the_first_schema(store):
    with store.database.write() as connection:
        connection.execute(sa.text("DROP TABLE inbox"))
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '0001'"))
