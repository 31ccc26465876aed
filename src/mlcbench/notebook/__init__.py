"""Running a study from Python, with data and classes that exist only in this process."""
