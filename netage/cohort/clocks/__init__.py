"""Scores of biological age from blood metabolites and from the brain."""
