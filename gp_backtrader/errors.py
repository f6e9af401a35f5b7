"""The one error that blames the input. Any other exception is a bug, ours or a subclass's."""


class InputError(ValueError):
    """Prices, settings or a file that cannot be used. The message names the cause and a remedy."""
