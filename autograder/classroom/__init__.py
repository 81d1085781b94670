"""A class: unpack hand-ins, match the roster, run the batch, keep the gradebook, export."""
