"""Java source as functions and exactly scoped variables, and safe renaming."""
