"""Where a child runs, and the limits and guards around it."""
