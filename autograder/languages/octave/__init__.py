"""Hand-ins in MATLAB, which GNU Octave runs."""
