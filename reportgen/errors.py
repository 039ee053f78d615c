"""The ways a run can fail that are not bugs. Their messages come from `words.messages.message`."""


class InputError(ValueError):
    """The data or the options cannot be used. The message names the place and the remedy."""


class EnvironmentProblem(RuntimeError):
    """Something outside the data failed: a missing library, a font, git, a cluster."""


class GateFailed(AssertionError):
    """A report did not meet a rule of `Report.check`. The message holds the table of gates."""
