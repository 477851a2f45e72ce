"""Evidence for one finding: its bundle, and the checks that anyone can make on it."""
