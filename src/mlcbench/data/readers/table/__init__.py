"""Users' own tables: one module a file format, and one for each kind of column."""
