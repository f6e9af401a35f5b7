"""From the bytes of a file to raw bars."""
