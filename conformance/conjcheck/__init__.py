"""A conformance suite for conjugate Bayesian models and exponential families."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi, and imported on first use so that a command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
