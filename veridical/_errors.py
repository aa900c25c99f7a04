"""The errors that Veridical raises. Each message gives the cause and the fix."""


class VeridicalError(Exception):
    """The base of every error that Veridical raises on purpose."""


class InputError(VeridicalError, ValueError):
    """A request, file, argument or setting can't be used as given."""


class TooLargeError(InputError):
    """Input is past a limit in the settings."""


class ModelError(VeridicalError):
    """A model can't be downloaded, exported or loaded."""


class MissingExtraError(ModelError):
    """An optional part of the package isn't installed."""


class UpstreamError(VeridicalError):
    """The guarded model can't be reached, or broke off its reply."""
