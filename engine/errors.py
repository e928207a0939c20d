"""The errors that a person can cause, and mend."""


class LabError(ValueError):
    """A mistake in settings, data or a file. Its message is one line that names the cause."""


class Diverged(LabError):
    """Training blew up, and the run went back to its last good state."""
