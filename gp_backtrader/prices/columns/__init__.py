"""What the columns of a table hold, and reading their cells. Files and frames share this."""
