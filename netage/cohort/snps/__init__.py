"""Choosing SNPs with the help of a gene network."""
