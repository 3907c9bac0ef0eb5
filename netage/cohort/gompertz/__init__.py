"""The Gompertz survival network of Sethi and Melamud (2022)."""
