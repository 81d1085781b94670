"""The values, problems and requests that cross between the grader and a child."""
