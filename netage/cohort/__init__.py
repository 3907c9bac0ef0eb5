"""Models of aging in people and animals. ``docs/cohorts.md`` has what they share.

The main job never imports this package. Its public names are listed in ``__init__.pyi``, and load on first use.
"""

from importlib.util import find_spec

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
if find_spec("flwr") is None:  # these two would stop ``import *``
    __all__ = [name for name in __all__ if name not in ("Coordinator", "serve_site")]
