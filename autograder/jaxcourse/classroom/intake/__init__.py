"""Finds the submitted files in folders and zips, and tells whose they are."""
