"""Starts processes quickly, and confines them. It knows nothing of exercises."""
