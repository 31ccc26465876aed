"""Whether a job's stored result is still right: what it used, what it wrote, and their hashes."""
