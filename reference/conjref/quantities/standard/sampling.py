"""Draws. They have no route: Monte Carlo confirms them together with the quantities that have an estimator."""

from conjref.quantities.definition import Quantity, define
from conjref.quantities.inputs import SAMPLE_SIZE, SEED

define(Quantity("sample", {"size": SAMPLE_SIZE, "seed": SEED}, hook="sample", random=True))
