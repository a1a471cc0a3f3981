"""What the tests share: a PostgreSQL of their own, a real service, and things to read."""
