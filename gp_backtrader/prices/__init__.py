"""Where prices come from: the bundled rates, files and Yahoo."""
