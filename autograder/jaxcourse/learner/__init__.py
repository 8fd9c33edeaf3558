"""A learner's work: their copy of the course, the cells that they run, and their progress."""
