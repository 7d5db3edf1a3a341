"""Users' data: `reading` turns a file into a `table`, and `store` keeps it."""
