"""One thin module a stage: read files, call the library, write files."""
