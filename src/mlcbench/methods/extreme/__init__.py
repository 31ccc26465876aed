"""Methods for thousands of labels and more, which score only a few of them for each row."""
