"""Reads jaxprs: one walker, and the signs of a mistake that it finds."""
