"""Every setting: its name, default, range and help, and the checks derived from them."""
