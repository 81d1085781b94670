"""A download becomes students' hand-ins: archives, the roster, and each LMS."""
