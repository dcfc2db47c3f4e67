"""Three ways to differentiate a formula automatically: forward on NumPy's numbers, and backward in PyTorch and JAX.

Each engine has the functions that the formulas call, and `gradient(f, variables)` for a mapping of floats and arrays.
"""

import importlib.util
import math
from types import SimpleNamespace

import numpy as np
from scipy import special


class Dual:
    """A number with its derivative along one variable."""

    __array_ufunc__ = None

    def __init__(self, value, slope):
        self.value, self.slope = value, slope

    def __add__(self, other):
        other = _dual(other)
        return Dual(self.value + other.value, self.slope + other.slope)

    def __mul__(self, other):
        if not isinstance(other, Dual):
            return Dual(self.value * other, self.slope * other)
        return Dual(self.value * other.value, self.slope * other.value + self.value * other.slope)

    def __truediv__(self, other):
        other = _dual(other)
        ratio = self.value / other.value
        return Dual(ratio, (self.slope - ratio * other.slope) / other.value)

    def __rtruediv__(self, other):
        return _dual(other) / self

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __lt__(self, other):
        return self.value < _dual(other).value

    def __gt__(self, other):
        return self.value > _dual(other).value

    __radd__, __rmul__ = __add__, __mul__


def _dual(x):
    return x if isinstance(x, Dual) else Dual(x, 0)


def _lifted(function, derivative):
    return lambda x: Dual(function(x.value), derivative(x.value) * x.slope) if isinstance(x, Dual) else function(x)


def _log_bell(z):
    return -z * z / 2 - math.log(2 * math.pi) / 2


def _forward(dtype):
    def gradient(f, variables):
        return {name: _dual(f(variables | {name: Dual(x, type(x)(1))})).slope for name, x in variables.items()}

    return SimpleNamespace(
        gradient=gradient,
        number=np.dtype(dtype).type,
        has_arrays=False,
        exp=_lifted(np.exp, np.exp),
        expm1=_lifted(np.expm1, np.exp),
        log=_lifted(np.log, lambda x: 1 / x),
        log1p=_lifted(np.log1p, lambda x: 1 / (1 + x)),
        lgamma=_lifted(special.gammaln, special.digamma),
        digamma=_lifted(special.digamma, lambda x: special.zeta(type(x)(2), x)),
        ndtri=special.ndtri,
        log_ndtr=_lifted(special.log_ndtr, lambda z: np.exp(_log_bell(z) - special.log_ndtr(z))),
    )


def _torch(dtype):
    import torch

    class Digamma(torch.autograd.Function):
        """Its own differentiates to a trigamma that has only nine digits."""

        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            return torch.digamma(x)

        @staticmethod
        def backward(context, slope):
            return slope * torch.special.zeta(2, *context.saved_tensors)

    def gradient(f, variables):
        leaves = {name: x.clone().requires_grad_() for name, x in variables.items()}
        value = f(leaves)
        if not getattr(value, "requires_grad", False):
            return {name: torch.zeros_like(x) for name, x in leaves.items()}
        return dict(zip(leaves, torch.autograd.grad(value, list(leaves.values()), materialize_grads=True), strict=True))

    return SimpleNamespace(
        gradient=gradient,
        number=lambda x: torch.tensor(x, dtype=getattr(torch, dtype)),
        has_arrays=True,
        **{name: getattr(torch, name) for name in ("exp", "log", "log1p", "lgamma", "linalg")},
        digamma=Digamma.apply,
        # Its own expm1 differentiates to expm1(x) + 1, which has no digits left for x far below 0.
        expm1=lambda x: torch.expm1(x) if x > -1 else torch.exp(x) - 1,
        ndtri=torch.special.ndtri,
        log_ndtr=torch.special.log_ndtr,
    )


def _jax(dtype):
    import jax
    from jax import numpy as jnp
    from jax.scipy import special as jsp

    jax.config.update("jax_enable_x64", True)
    return SimpleNamespace(
        gradient=lambda f, variables: jax.grad(lambda leaves: jnp.asarray(f(leaves), dtype))(variables),
        number=lambda x: jnp.asarray(x, dtype),
        has_arrays=True,
        **{name: getattr(jnp, name) for name in ("exp", "log", "log1p", "linalg")},
        expm1=lambda x: jnp.expm1(x) if x > -1 else jnp.exp(x) - 1,
        lgamma=jsp.gammaln,
        digamma=jsp.digamma,
        ndtri=jsp.ndtri,
        log_ndtr=lambda z: jsp.log_ndtr(z, series_order=8) if z < 0 else jnp.log1p(-jsp.ndtr(-z)),
    )


ENGINES = {"numpy": _forward, "torch": _torch, "jax": _jax}


def is_installed(engine):
    return importlib.util.find_spec(engine) is not None
