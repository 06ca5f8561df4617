"""Loading NumPy for a process that runs one command. A Python caller's NumPy is left alone."""

import importlib.util
import os
import sys

# SciPy touches every attribute of NumPy, and so would import a Fortran parser and a test library.
_UNUSED = ("f2py", "testing")


def load_numpy() -> None:
    if "numpy" in sys.modules:
        return
    # The matrices are small, so these threads would only spin, in the way of `stats.cores`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import numpy as np

    for name in _UNUSED:
        if (spec := importlib.util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)
