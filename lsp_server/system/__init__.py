"""Operating system and NumPy utilities that know nothing of searching."""
