"""A log-normal with both parameters unknown is a normal pair on the logarithms."""

from typing import Any, ClassVar

from conjref.arithmetic import Number, fn
from conjref.errors import InputError
from conjref.families._compound import NormalCompound
from conjref.families.log_student_t import LogStudentT
from conjref.families.lognormal import Lognormal
from conjref.model import POSITIVE, Data, Domain, Family
from conjref.pairs._compound_theory import MeanAndSpread
from conjref.pairs._normal_known import moments
from conjref.pairs._normal_unknown import UnknownSpread


class OnLogarithms(MeanAndSpread, abstract=True):
    twin: ClassVar[UnknownSpread]

    def observation(self, theta: tuple[Number, Number]) -> Lognormal:
        normal: Any = self.twin.observation(theta)
        return Lognormal.of(normal)

    def outcomes(self, prior: Family) -> Domain:
        return POSITIVE

    def posterior(self, prior: Any, data: Data) -> Family:
        if prior.kappa == 0 and data.n != 0 and data.scatter == 0:  # which the balls of equal logarithms cannot show
            raise InputError("the observations are all equal")
        return self.twin.posterior(prior, data.map(fn.log))

    def predictive(self, belief: NormalCompound) -> LogStudentT:
        return LogStudentT(**self.twin.predictive(belief).given)

    def log_base(self, data: Data) -> Number:
        return self.twin.log_base(data) - data.sum_log

    def expected_log_likelihood(self, belief: NormalCompound, x: Number) -> Number:
        return self.twin.expected_log_likelihood(belief, fn.log(x)) - fn.log(x)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return self.twin.named_priors(dims)

    def statistics(self, data: Data) -> dict[str, Any]:
        return moments(data.map(fn.log), "_log")
