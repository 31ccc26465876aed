"""One reader for each file format: `read_<format>(files, **options) -> Dataset`."""
