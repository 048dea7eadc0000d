"""Applies a replace's edits to the bytes of files: as a diff, or on the disk. It never imports NumPy."""
