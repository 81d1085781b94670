"""Hand-ins that are more alike than chance explains. Nothing here changes a score.

A hand-in is cut into passages: functions, comments, sentences of answers, and wrong results. A
passage that two students share counts by how rare it is in this class, so the one natural way to
write a five-line function counts for nothing.
"""

from autograder.gradebook.similarity.fingerprints import fingerprint
from autograder.gradebook.similarity.groups import Compared, Group, read_similar, write_similar

__all__ = ["Compared", "Group", "fingerprint", "read_similar", "write_similar"]
