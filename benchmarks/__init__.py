"""Times the commands that users run, beside other graders. See docs/speed.md."""
