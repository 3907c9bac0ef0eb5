"""Controls that tell a finding from an artefact. Each gives a `Supplement` to a finished result."""

from netage.controls.rewiring import rewiring_control
from netage.controls.shuffling import shuffling_control
from netage.controls.stability import stability_control

__all__ = ["rewiring_control", "shuffling_control", "stability_control"]
