"""The versions that a stored result rests on."""

__version__ = "0.1.0"


def versions(*libraries: str) -> dict[str, str]:
    """Those of netage, Python, the numerical libraries, and any others."""
    import platform
    from importlib.metadata import version

    used = ("numpy", "scipy", "pandas", "numba", "joblib", *libraries)
    return {"netage": __version__, "python": platform.python_version()} | {name: version(name) for name in used}
