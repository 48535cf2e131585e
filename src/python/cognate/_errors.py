"""The package's exceptions."""


class CognateError(Exception):
    """Any error that Cognate reports."""


class InputError(CognateError, ValueError):
    """A fault in an argument, a model or the data. The message says where it is, and what to do."""


class ConfigError(InputError):
    """A fault in a run's config, which was found before any data was read."""


class RunError(CognateError, RuntimeError):
    """The work failed, as when a disk is full or a loss diverges."""


class StopRun(Exception):
    """Raise it in `on_step` to have the run save and return."""
