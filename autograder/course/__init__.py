"""Read assignment.toml, locate the course's folders and load its datasets."""
