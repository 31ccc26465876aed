"""Data sets: their form in memory, readers, the Parquet store and downloads."""
