"""Correct texts, each with an equation that is false if it is read as an identity about the nearest model."""

import pytest

from tests.conjcheck.audit.documents.helpers import audited, verdicts

GAMMA = r"Let $X \sim \mathrm{Gam}(a, b)$. "
NORMAL = r"Let $X \sim \mathcal{N}(\mu, \sigma^2)$. "

TEXTS = {
    "a condition": GAMMA + r"Suppose that $E[X] = a^2$.",
    "an equation to solve": r"The median solves $$1 - e^{-\lambda m} = e^{-\lambda m}.$$",
    "a quadratic": r"We arrive at $$x^2 + x = 2x + 6$$ and so $$x (x - 1) = 6.$$",
    "a stationary point": r"Let $k \sim \mathrm{Bin}(n, p)$. At the maximum, "
    r"$$\frac{\partial}{\partial p} \log p(k|p) = 0$$ and therefore $$k (1-p) = (n-k) p.$$",
    "a level": NORMAL + r"The median is the point with $$F_X(x) = \frac12.$$",
    "method of moments": GAMMA + r"The estimates follow from $$E[X] = \frac{a}{b} = \bar{x}.$$",
    "a constraint": r"The weights obey $\sum_{i=1}^n w_i = 1$. Hence $$\sum_{i=1}^n w_i (x_i - c) = "
    r"\sum_{i=1}^n w_i x_i - c.$$",
    "a relation in words": NORMAL + r"Write $\tau$ for the precision. Then $\mathrm{Var}(X) = 1/\tau$.",
    "a special value": NORMAL + r"Now take $\mu = 0$. This gives $$E[X^2] = \sigma^2.$$",
    "a special case in words": NORMAL + r"Without loss of generality it is centred. So $$E[X^2] = \sigma^2.$$",
    "another family": r"Let $X \sim \ln\mathcal{N}(\mu, \sigma^2)$. The mean of a normal variable is $$E[X] = \mu.$$",
    "another section": NORMAL + "\n\n# The log-normal distribution\n\n" + r"We find $$E[X] = e^{\mu + \sigma^2/2}.$$",
    "a new variable": NORMAL + r"Now let $X$ be its absolute value. If so, we get $$E[X] = \sigma \sqrt{2/\pi}.$$",
    "a denial": NORMAL + r"It is tempting, but wrong, to write $E[X^2] = \mu^2$.",
    "an exercise": NORMAL + r"Is it true that $E[X^2] = \mu^2$?",
    "a question with text after it": NORMAL + r"Does $E[X^2] = \mu^2$ hold? Think of the spread.",
    "an approximation": r"Let $X \sim \mathrm{Pois}(m)$. For large $m$ we have $$E[\sqrt{X}] = \sqrt{m}.$$",
    "a rounded constant": NORMAL + r"Then $$Q_X(0.975) = \mu + 1.96 \sigma.$$",
    "digits cut off": r"Let $X \sim \mathrm{Beta}(2, 1)$. Then $E[X] = 0.666$.",
    "dependence": NORMAL
    + r"Also let $Y \sim \mathcal{N}(\mu, \sigma^2)$ be a copy of it. Then $E[XY] = \mu^2 + \sigma^2$.",
    "a missing condition": r"Let $X \sim \mathrm{Beta}(a, b)$. Then $$\mathrm{mode}(X) = \frac{a-1}{a+b-2}.$$",
    "whole numbers": r"The identity $\cos(2 \pi k) + k = 1 + k$ is used below.",
    "a function": r"The identity $$g(a + b) = g(a) + g(b) + a b$$ characterises it.",
    "matrices": r"Expanding, $$(A + B)^\top (A + B) = A^\top A + 2 A^\top B + B^\top B.$$",
    "an update": r"Each step sets $$\theta = \theta + \log(1 + \theta^2).$$",
    "a definition": r"Write $$\Phi(x) = x^2 + 1$$ for the feature.",
    "a constant left out": NORMAL + r"Then $$\log f_X(x) = -\frac{(x-\mu)^2}{2\sigma^2} + \mathrm{const}.$$",
    "another parametrisation": r"Let $X \sim \mathrm{Beta}(m, s)$ with mean $m$ and precision $s$. Then $E[X] = m$.",
    "a posterior mean": r"Let $y \sim \mathrm{Pois}(t)$ and $t \sim \mathrm{Gam}(a, b)$. Under the posterior, "
    r"$$E[t] = \frac{a + y}{b + 1}.$$",
    "a substitution": r"Put $u = 2x$. Then $$\int_0^1 x \, dx = \int_0^1 \frac{u}{2} \, dx.$$",
    "an antiderivative": r"Recall that $$\int e^{-x^2} x \, dx = -\tfrac12 e^{-x^2}.$$",
    "base ten": r"On this scale $\log 1000 = 3$.",
    "a label": r"We have $$\sum_{k=1}^2 p^M = 2 p^M + \Gamma(2) - 1 = 2 p^M \frac{1 - p^M}{1 - p}.$$",
    "an incomplete function": r"Here $$\Gamma(a; x) = \frac{1}{\Gamma(a)} \int_0^x t^{a-1} e^{-t} \, dt.$$",
    "a solved point": r"Let $X \sim \mathrm{Exp}(a)$. In other letters, its cdf is $$F_X(x) = 1 - e^{-r x}$$ "
    r"and inverting gives $x = -\ln(1 - p)/r$.",
    "a function in a density": r"Its density is $f(x) = x e^{-(x^2 + b^2)/2} J_0(x b)$ for $x > 0$.",
    "a base": r"Let $X \sim \mathrm{Bin}(b, p)$. In any unit, $$H(X) = -\sum_{x=0}^b f_X(x) \log_b f_X(x).$$",
    "two names for a size": r"We have $$\psi_p(x) = \sum_{j=1}^k \psi(x - (j-1)/2)$$ for the digamma function.",
    "a normalising constant": r"Its density is $f(x) = c x^2$ for $0 < x < 1$. So $E[X] = 3/4 + 0 c$.",
    "a test": NORMAL + r"The null hypothesis is $H_0: E[X] = 2\sigma$.",
    "a log likelihood without its constant": r"Let $y \sim \mathcal N(\mu, \lambda^{-1})$. Only the "
    r"terms in $\lambda$ are "
    r"needed for the Gibbs step, namely \[ \ln p(y \mid \mu, \lambda) = \tfrac12 \ln "
    r"\lambda - \tfrac{\lambda}{2}(y-\mu)^2 . \]",
    "a likelihood without its constant": r"Let $y \sim \mathrm{Bin}(n, \theta)$. The likelihood of "
    r"the observed sequence "
    r"is $$p(y \mid \theta) = \theta^y (1-\theta)^{n-y}.$$",
    "a posterior that is not normalised": r"Let $\lambda \sim \mathrm{Gamma}(a, b)$ with rate $b$ and $y \sim "
    r"\mathrm{Poisson}(\lambda)$. Posterior is likelihood times prior: $$p(\lambda "
    r"\mid y) = \lambda^{y} e^{-\lambda} \lambda^{a-1} e^{-b\lambda}.$$ We normalise "
    "later.",
    "constants dropped throughout": r"Let $X \sim N(\mu, \sigma^2)$. We work with log densities and throughout we "
    r"suppress constants. Thus $$\log f_X(x) = -\frac{(x-\mu)^2}{2\sigma^2} - \log "
    r"\sigma.$$",
    "a constant that changes": r"Absorbing constants as we go, $$ \ell = -\frac{(x-\mu)^2}{2\sigma^2} + C = "
    r"-\frac{\mu^2 - 2 x \mu}{2\sigma^2} + C. $$",
    "a variable used again": r"Let $X \sim \mathrm{Exp}(\lambda)$ with rate $\lambda$. Its mean is $E[X] = "
    r"1/\lambda$.  Now for the waiting time $X$ until the second event. Here $E[X] = "
    r"2/\lambda$.",
    "a named approximation": r"Let $X \sim \mathrm{Gamma}(a, b)$ with rate $b$. The delta method gives "
    r"$$\mathrm{Var}(\log X) = \frac{1}{a}.$$",
    "a condition in unfamiliar words": r"Let $X \sim \mathrm{Bin}(n, p)$. For rare events, $$\mathrm{Var}(X) = np.$$",
    "a limit beside it": r"Let $X \sim N(\mu, \sigma^2)$. As $\sigma \to 0$, we get $E[e^X] = e^{\mu}$.",
    "precisions throughout": r"We parameterise normal distributions by their precision. Let $y \sim N(\mu, "
    r"\tau^2)$. Then $\mathrm{Var}(y) = 1/\tau^2$.",
    "an inverse scale": r"Let $X \sim \mathrm{Gamma}(a, b)$, where $b$ is the inverse-scale parameter. "
    "Then $E[X] = a/b$.",
    "another convention in passing": r"Let $X \sim \mathrm{Gamma}(a,b)$ with rate $b$. In the scale form, $E[X] = ab$.",
    "a mean as the first parameter": r"Let $Y \sim \mathrm{Gamma}(\mu, \nu)$ in the parameterisation that is usual for "
    r"GLMs. Then $E[Y] = \mu$ and $\mathrm{Var}(Y) = \mu^2/\nu$.",
    "overdispersion": r"Let $Y \sim \mathrm{NB}(\mu, \alpha)$. Then $\mathrm{Var}(Y) = \mu + \alpha "
    r"\mu^2$.",
    "B for beta": r"Let $X \sim B(a, b)$ be the success probability. Then $E[X] = a/(a+b)$.",
    "a truncation after the model": r"Let $X \sim \mathrm{Pois}(\lambda)$ be zero-truncated. Then $E[X] = \lambda/(1 "
    r"- e^{-\lambda})$.",
    "a truncation by an inequality": r"Let $X \sim N(0, \sigma^2)$, $X > 0$. Then $E[X] = \sigma\sqrt{2/\pi}$.",
    "a qualified model": r"Let $X \sim \chi^2(k)$ be noncentral with unit noncentrality. Then $E[X] = k + "
    "1$.",
    "normalised weights": r"The weights $w_i$ are normalised. Hence $$\sum_{i=1}^n w_i (x_i + c) = "
    r"\sum_{i=1}^n w_i x_i + c.$$",
    "a symmetric matrix": r"Let $A \in \mathbb{R}^{n \times n}$ be symmetric, and $x \in \mathbb{R}^n$, $y "
    r"\in \mathbb{R}^n$. Expanding, $$(x + y)^T A (x + y) = x^T A x + 2 x^T A y + y^T "
    "A y.$$",
    "a property in the sentence before": r"The residuals $e_i$ come from a fit with an intercept. "
    r"Therefore $$\sum_{i=1}^n "
    r"(e_i + c)^2 = \sum_{i=1}^n e_i^2 + n c^2.$$",
    "another prior": r"Let $\theta \sim \mathrm{Beta}(a, b)$ and $y \sim \mathrm{Bin}(n, \theta)$. A "
    r"flat prior leads to $$\theta \mid y \sim \mathrm{Beta}(y + 1, n - y + 1).$$ "
    r"Jeffreys' choice yields $E[\theta \mid y] = (y + 1/2)/(n + 1)$.",
    "another language": r"Sei $X \sim \mathrm{Poisson}(\lambda)$. Näherungsweise gilt $E[\sqrt{X}] = "
    r"\sqrt{\lambda}$.",
    "taken back": r"Let $X \sim \mathrm{Gamma}(a, b)$ with rate $b$. The first edition printed "
    r"$\mathrm{Var}(X) = a/b$. This is an error.",
    "a proof by contradiction": r"**Proof.** Let $X \sim \mathrm{Exp}(\lambda)$ with rate $\lambda$. Suppose the "
    r"claim fails. Then $E[X^2] = 1/\lambda^2$. This is impossible.",
    "struck out": r"Let $X \sim N(\mu, \sigma^2)$. ~~$E[X^2] = \mu^2$~~ $E[X^2] = \mu^2 + \sigma^2$.",
    "a simulation": r"Let $\theta \sim \mathrm{Beta}(2, 2)$. The prior mean is $E[\theta] = 0.5$. We "
    r"run the sampler for 1000 draws and get $\mathrm{Var}(\theta) = 0.052$. The "
    r"simulation output above says $E[\theta] = 0.497$.",
    "a condition in words": r"Let :math:`X \sim \mathrm{Exp}(\lambda)` with rate :math:`\lambda`. Given "
    r"survival to time one, :math:`E[X] = 1 + 1/\lambda`.",
    "other functions of the same letters": r"Let $X \sim N(0, \sigma^2)$. Engineers write the tail as $Q_X(x) = 1 - "
    r"\Phi(x/\sigma)$. The characteristic function is $M_X(t) = e^{-\sigma^2 t^2/2}$.",
    "another entropy": r"Let $X \sim \mathrm{Bern}(p)$. The Gini impurity is $H(X) = 2p(1-p)$. The Rényi "
    r"entropy of order two is $H(X) = -\log(p^2 + (1-p)^2)$.",
}


@pytest.mark.parametrize("name", TEXTS)
def test_nothing_is_refuted(name, tmp_path):
    results = audited(tmp_path, TEXTS[name])
    assert "refuted" not in verdicts(results)
    assert all(claim.reason for claim in results.claims.values() if claim.verdict == "skipped")


def test_the_word_that_stops_a_refutation_is_named_and_a_comment_overrules_it(tmp_path):
    text = r"Let $X \sim \mathrm{Bin}(n, p)$. %s For rare events, $\mathrm{Var}(X) = np$."
    (claim,) = audited(tmp_path, text % "").claims.values()
    assert '"rare"' in claim.reason and claim.remedy == "claim"
    assert verdicts(audited(tmp_path, text % "<!-- conjcheck: claim -->")) == ["refuted"]


def test_a_definition_is_not_counted_as_holding(tmp_path):
    results = audited(tmp_path, r"$$s = a + b$$ and $$X \sim N(0, 1)$$")
    assert [claim.verdict for claim in results.claims.values()] == ["skipped"] * 2 and results.status == 2


def test_a_missing_condition_is_named_and_its_line_settles_the_step(tmp_path):
    (claim,) = audited(tmp_path, TEXTS["a missing condition"]).claims.values()
    assert claim.verdict == "skipped" and "a > 1 and b > 1" in claim.reason
    assert verdicts(audited(tmp_path, f"<!-- conjcheck: {claim.remedy} -->\n" + TEXTS["a missing condition"])) == [
        "holds"
    ]


def test_a_comment_gives_a_symbol_its_meaning(tmp_path):
    text = TEXTS["a relation in words"]
    assert verdicts(audited(tmp_path, text)) == ["skipped"]
    assert verdicts(audited(tmp_path, r"<!-- conjcheck: \tau := 1/\sigma^2 -->" + text)) == ["holds"]
    assert verdicts(audited(tmp_path, r"<!-- conjcheck: \tau := 1/\sigma -->" + text)) == ["refuted"]


def test_a_comment_makes_a_claim_or_skips_one(tmp_path):
    assert verdicts(audited(tmp_path, "<!-- conjcheck: claim -->\n$$x^2 + x = 2x$$")) == ["refuted"]
    assert verdicts(audited(tmp_path, GAMMA + "<!-- conjcheck: skip -->\n$$E[X] = a + b$$")) == ["skipped"]


def test_independence_is_not_assumed(tmp_path):
    text = r"Let $X \sim \mathrm{Bern}(p)$ and $Y \sim \mathrm{Bern}(p)$. Then $E[XY] = p^2$."
    (claim,) = audited(tmp_path, text).claims.values()
    assert claim.verdict == "skipped" and "independent" in claim.reason
    assert verdicts(audited(tmp_path, "<!-- conjcheck: independent -->" + text)) == ["holds"]
