"""An instructor's work: assignments, handouts, whose file is whose, grades and reports."""
