"""The base of every error that is the user's to fix."""


class ScannerError(Exception):
    """Its message is one line that names the cause and what to do."""
