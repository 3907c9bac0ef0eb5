"""The credentials of a federation: a certificate for its coordinator, and a key for each site."""

import ipaddress
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from netage.cohort.columns import Names, listed
from netage.errors import InputError, examples
from netage.extras import require
from netage.io.files import FilePath, as_path

COORDINATOR, AUTHORITY, CERTIFICATE, KEY, SITES = "coordinator", "authority.pem", "certificate.pem", "key.pem", "sites"
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_DAYS = 730


def make_keys(folder: FilePath, *, hosts: Names, sites: Names) -> None:
    """Write a folder for the ``coordinator``, and one for each site, to be handed to its steward. They last two years.

    Args:
        folder: A new one. Only its owner can read it.
        hosts: The names or addresses by which the sites will reach the coordinator.
    """
    require("Making keys", "cryptography", extra="federated")
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ec

    root, names = as_path(folder), listed(sites)
    if unfit := [name for name in names if not _NAME.fullmatch(name) or name == COORDINATOR]:
        raise InputError(f"A site cannot be called {examples(unfit)}. Use small letters, digits, - and _.")
    if not names or not listed(hosts):
        raise InputError("Give the coordinator's host, and at least one site.")
    # The authority's key is never written, so nobody can certify a second coordinator.
    authority, *others = (ec.generate_private_key(ec.SECP384R1()) for _ in range(len(names) + 2))
    keys, pem = dict(zip([COORDINATOR, *names], others, strict=True)), forms.Encoding.PEM
    trusted = _certificate(authority, authority, ()).public_bytes(pem)
    files = {
        Path(COORDINATOR, CERTIFICATE): _certificate(keys[COORDINATOR], authority, listed(hosts)).public_bytes(pem)
    }
    for name, key in keys.items():
        files[Path(name, KEY)] = key.private_bytes(pem, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    for name in names:
        files[Path(name, AUTHORITY)] = trusted
        files[Path(COORDINATOR, SITES, f"{name}.pem")] = (
            keys[name].public_key().public_bytes(pem, forms.PublicFormat.SubjectPublicKeyInfo)
        )
    try:
        root.mkdir(0o700, parents=True)
        for path, content in files.items():
            (root / path).parent.mkdir(0o700, parents=True, exist_ok=True)
            (root / path).touch(0o600)
            (root / path).write_bytes(content)
    except OSError as error:
        raise InputError(f"{root}: cannot be made ({error.strerror}). Choose a new folder.") from None


def _certificate(key: Any, authority: Any, hosts: Iterable[str]) -> Any:
    """The authority's own if there are no hosts."""
    from cryptography import x509
    from cryptography.hazmat.primitives.hashes import SHA384

    def place(host: str) -> Any:
        try:
            return x509.IPAddress(ipaddress.ip_address(host))
        except ValueError:
            if not re.fullmatch(r"[A-Za-z0-9.-]+", host):
                raise InputError(f"{host!r} is no host name or address. Give it without a port.") from None
            return x509.DNSName(host)

    issuer, own = (
        x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"netage {each}")])
        for each in ("federation", COORDINATOR)
    )
    now, signs = datetime.now(UTC), not hosts
    draft = x509.CertificateBuilder(issuer, issuer if signs else own, key.public_key(), x509.random_serial_number())
    draft = draft.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(_DAYS))
    draft = draft.add_extension(x509.BasicConstraints(signs, None), True).add_extension(
        x509.KeyUsage(True, *[False] * 4, signs, *[False] * 3), True
    )
    draft = draft.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    draft = draft.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key()), False)
    return (draft if signs else draft.add_extension(x509.SubjectAlternativeName(map(place, hosts)), False)).sign(
        authority, SHA384()
    )


def read_key(folder: FilePath, name: str) -> bytes:
    try:
        return (as_path(folder) / name).read_bytes()
    except OSError as error:
        raise InputError(
            f"{folder}: its {name} cannot be read ({error.strerror}). Give the folder that 'keys' made for you."
        ) from None
