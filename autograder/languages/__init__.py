"""For each programming language: find, load and call a function, and explain its errors."""
