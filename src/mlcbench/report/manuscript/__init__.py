"""paper/: the tables, figures, references and protocol that go into a manuscript."""
