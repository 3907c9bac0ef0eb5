"""Analyses across sites that share no row of data, after Mateus et al. (2025)."""
