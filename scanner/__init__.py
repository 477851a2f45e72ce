"""What the user touches: commands, repository lists, output formats and reports."""
