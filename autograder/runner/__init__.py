"""Call a student's function in a child process: find it, load it, limit it, bring values back."""
