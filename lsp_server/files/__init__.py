"""Which files a root holds, and what text and lines they have."""
