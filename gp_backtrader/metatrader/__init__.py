"""MetaTrader's `.set` files, read and written, and the expert that we export to it."""
