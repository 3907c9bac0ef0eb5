"""Find the genes whose place in the protein interaction network changes with age.

The public names are listed in ``__init__.pyi``. Each is imported on first use, so that the command line starts
without NumPy, pandas or numba.
"""

import logging

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
logging.getLogger(__name__).addHandler(logging.NullHandler())
