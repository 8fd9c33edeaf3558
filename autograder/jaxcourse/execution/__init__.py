"""From a file's code to its marks: statements, run through nbval, and judged in a worker."""
