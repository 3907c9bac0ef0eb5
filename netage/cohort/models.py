"""Opening a saved model of any kind."""

from typing import Any

from pydantic import TypeAdapter

from netage.cohort.federated.model import FederatedStudy
from netage.cohort.frailty.model import Frailty
from netage.cohort.frailty.treatment import TreatmentEffect
from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.gompertz.network import GompertzNetwork
from netage.cohort.risk.model import AbsoluteRisk
from netage.cohort.screening.model import ScreeningModel
from netage.cohort.snps.model import SnpSelection
from netage.cohort.stored import FILE, FORMAT, FORMAT_VERSION
from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.result.files import DAMAGED, read_record

KINDS: dict[str, Any] = {
    model.kind: model
    for model in (
        GompertzFit,
        GompertzNetwork,
        SnpSelection,
        ScreeningModel,
        AbsoluteRisk,
        Frailty,
        TreatmentEffect,
        FederatedStudy,
    )
}


def load_model(path: FilePath) -> Any:
    """The model in this file, or in this result folder. Opening one runs no code from it."""
    file = as_path(path) / FILE if as_path(path).is_dir() else as_path(path)
    record = read_record(file, FORMAT)
    if record is None:
        raise InputError(
            f"{file}: {'is not a whole netage model' if file.exists() else 'does not exist'}. Check the path."
        )
    if record.get("format_version") not in range(1, FORMAT_VERSION + 1) or str(record.get("kind")) not in KINDS:
        raise InputError(f"{file}: is from a later netage. Upgrade netage.")
    try:
        return TypeAdapter(KINDS[record["kind"]]).validate_python(record["model"])
    except (*DAMAGED, AttributeError) as error:
        raise InputError(f"{file}: is damaged ({' '.join(str(error).split())[:200]}). Fit the model again.") from None
