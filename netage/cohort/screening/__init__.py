"""Screening for a disease with a Bayesian network."""
