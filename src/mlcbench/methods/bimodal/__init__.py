"""Methods for rows that have two views, such as a text and its image."""
