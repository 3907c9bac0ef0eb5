"""The dynamic frailty indicator of Avchaciov et al. (2022)."""
