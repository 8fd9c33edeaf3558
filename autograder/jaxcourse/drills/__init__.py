"""Exercises that are put together from steps, as many as a learner or a class can use."""
