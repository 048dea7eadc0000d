"""The programs we are compared with, each set up to do the same job as we do."""
