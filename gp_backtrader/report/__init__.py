"""Results as terminal text, images, pages and files."""
