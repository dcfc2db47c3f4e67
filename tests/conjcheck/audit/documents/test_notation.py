"""Each text is true as it stands, and false with its other piece in the place of the first, between « and »."""

import re

import pytest

from tests.conjcheck.audit.documents.helpers import audited, verdicts

GAMMA = r"Let $X \sim \mathrm{Gam}(a, b)$. Then "
NORMAL = r"Let $X \sim \mathcal{N}(\mu, \sigma^2)$. Then "
VECTOR = r"Let $x \sim \mathcal{N}(\mu, \Sigma)$. Then "
COUNTS = r"Let $y_i \sim \mathrm{Poisson}(\lambda)$ for $i = 1, \ldots, n$, and $\lambda \sim \mathrm{Gamma}(a, b)$. "

TEXTS = {
    "mean": GAMMA + r"$$\mathrm{E}[X] = \frac{a}{«b¦b + 1»}$$",
    "a lone symbol": r"Let $X \sim \mathrm{Bern}(p)$. Then $E[X] = «p¦p^2»$.",
    "angle brackets": NORMAL + r"$$\left\langle x^2 \right\rangle = \mu^2 «+¦-» \sigma^2$$",
    "log without brackets": GAMMA + r"$$\mathbb{E}\ln X = \psi(a) - «¦2» \ln b$$",
    "reach of a logarithm": NORMAL + r"$$h(X) = \tfrac12 \log «2¦4» \pi e \sigma^2$$",
    "slash": NORMAL + r"$$f_X(x) = (2\pi\sigma^2)^{-1/2} e^{-(x-\mu)^2/«2¦3»\sigma^2}$$",
    "choose": r"If $K \sim \text{Bin}(n, p)$, then $P(K = k) = {n \choose k} p^k (1-p)^{«n-k¦n»}$.",
    "cdf in cases": r"Let $X \sim U(a, b)$. Then $$F_X(x) = \begin{cases} 0 & x < a \\ \frac{x-a}{b«-¦+»a} & "
    r"\text{if } a \le x \le b \\ 1 & \text{otherwise} \end{cases}$$",
    "quantile": r"Let $T \sim \mathrm{Exp}(\lambda)$. Then $$Q_T(p) = -\frac{\ln(1-p)}{«¦2»\lambda}$$",
    "generating function": r"Let $X \sim \mathrm{Pois}(\mu)$. Then $$M_X(t) = \exp\{\mu(e^t «- 1¦»)\}$$",
    "tail": r"Let $T \sim \mathrm{Exp}(\lambda)$. Then for $t > 0$, $$\Pr(T > t) = e^{-«¦2»\lambda t}$$",
    "determinant and transpose": VECTOR + r"$$\log p(x) = -\frac{d}{2}\log(2\pi) - \frac12 \log|\Sigma| "
    r"- «\frac12¦» (x-\mu)^\top \Sigma^{-1} (x-\mu)$$",
    "trace": VECTOR + r"$$E[x^T x] = \operatorname{tr}(\Sigma) «+¦-» \mu^T\mu$$",
    "divergence": r"$$\begin{split} P: \; X &\sim \mathrm{Bern}(p) \\ Q: \; X &\sim \mathrm{Bern}(q) \end{split}$$ "
    r"Then $$\mathrm{KL}[P\,||\,Q] = p \ln\frac{p}{q} + (1-p) \ln\frac{1-p}{1«-¦+»q}$$",
    "posterior": COUNTS + r"Then $$\lambda \mid y \sim \mathrm{Gamma}(a_n, b_n)$$ where $a_n = a + n\bar y$ and "
    r"$b_n = b + «n¦1»$.",
    "proportional": COUNTS + r"Then $$p(\lambda|y) \propto \lambda^{a + \sum_i y_i «- 1¦»} e^{-(b+n)\lambda}$$",
    "posterior mean": r"Let $k \mid \theta \sim \mathrm{Bin}(n, \theta)$ "
    r"and $\theta \sim \mathrm{Beta}(\alpha, \beta)$. "
    r"Then $$E[\theta \mid k] = \frac{\alpha + k}{\alpha + \beta «+ n¦»}$$",
    "Bayes factor": r"$$\begin{aligned} m_0 &: y \sim \mathrm{Bin}(n, p), \; p = 0.5 \\ "
    r"m_1 &: y \sim \mathrm{Bin}(n, p),"
    r"\; p \sim \mathrm{Beta}(a, b) \end{aligned}$$ "
    r"Then $$\mathrm{BF}_{10} = 2^{«¦-»n} \frac{B(a+y, b+n-y)}{B(a, b)}$$",
    "model in words": r"Let $X$ be normally distributed with mean $m$ and variance $v$. Then $E[X^2] = m^2 + «v¦v^2»$.",
    "a density's total": r"Its density is $$f(x) = «3¦2» x^2 / \theta^3, \quad 0 \le x \le \theta.$$",
    "a sample": r"Let $p(x|\theta) = \mathrm{Bern}(x|\theta)$ and $p(\theta) = \mathrm{Beta}(\theta|a, b)$. Then "
    r"$$E[x_{n+1} | x_{1:n}] = \frac{a + \sum_i x_i}{a + b «+ n¦»} \qquad (n \ge 1)$$",
    "own density": r"Let $X$ have the density $f(x) = 2x/\theta^2$ for $0 < x < \theta$. Then $E[X] = «2¦4»\theta/3$.",
    "worked numbers": r"Let $X \sim \mathrm{Beta}(3, 4)$. Then $E[X] = «0.429¦0.439»$.",
    "worked posterior": r"Let $t \sim \mathrm{Beta}(a, b)$ and $Y \mid t \sim \mathrm{Bin}(n, t)$. "
    r"With $a = b = 1$, $n = 10$ and $y = 7$ we get $E[t \mid Y = y] = «8¦6»/12$.",
    "prior in words": r"Let $X_1, \dots, X_n \mid t \sim \mathrm{Pois}(t)$, with a Gamma$(a, b)$ prior on $t$. "
    r"Then $t \mid x_{1:n} \sim \mathrm{Gamma}(a + \sum_i x_i, b + «n¦2n»)$.",
    "integral": r"For $s > 0$ we have $$\int_0^\infty x^2 e^{-s x} \, dx = \frac{«2¦1»}{s^3}$$",
    "sum": r"We have $$\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - «n¦» \bar{x}^2$$",
    "derivative": r"We have $$\frac{\partial}{\partial a} \log \Gamma(2a) = «2¦» \psi(2a)$$ with the digamma function.",
    "a factor lost from a derivative": r"Let $X \sim \mathrm{Exp}(a)$ with rate $a$. Then "
    r"$$f_X'(x) = -«a^2 e^{-ax}¦e^{2 \ln a - ax + 1}»$$",
    "identity": r"Expanding, $$(a + b)^2 = a^2 + «2¦» a b + b^2$$",
    "two variables": r"Let $X \sim \mathrm{Bern}(p)$ and $Y \sim \mathrm{Bern}(q)$ be independent. "
    r"Then $\operatorname{Var}(X - Y) = p(1-p) «+¦-» q(1-q)$.",
    "unfamiliar words that qualify nothing": r"Let $X \sim \mathrm{Gamma}(k, \theta)$ with scale "
    r"$\theta$. This distribution "
    "crops up all over the place in reliability engineering. Its variance is "
    r"$\mathrm{Var}(X) = k «\theta^2¦\theta^3»$.",
    "a wrong constant that is not left out": r"Let $X \sim N(\mu, \sigma^2)$. Taking logs, $$ \log f_X(x) = -\frac12 "
    r"\log(«2¦4»\pi) - \log\sigma - \frac{(x-\mu)^2}{2\sigma^2}. $$",
    "a true equation in the same display": r"Suppose $X \sim \mathrm{Beta}(a,b)$. Mean-field "
    r"updates need \begin{align} "
    r"E[\ln X] &= \psi(a) - \psi(a+b), \\ E[\ln (1-X)] &= \psi(«b¦a + 1») - "
    r"\psi(a+b). \end{align}",
    "a model with a subject": r"Let $X \sim \mathrm{Pareto}(\alpha, x_m)$ model incomes. Provided $\alpha > 1$, "
    r"the average income is $$E[X] = \frac{\alpha x_m}{\alpha «-¦+» 1}.$$",
}


def version(text, false):
    return re.sub("«(.*?)¦(.*?)»", lambda found: found[1 + false], text)


@pytest.mark.parametrize("name", TEXTS)
def test_a_true_formula_holds_and_a_planted_error_is_refuted(name, tmp_path):
    assert set(verdicts(audited(tmp_path, version(TEXTS[name], False)))) == {"holds"}
    assert verdicts(audited(tmp_path, version(TEXTS[name], True))).count("refuted") == 1


def test_the_convention_that_a_step_needs_is_named(tmp_path):
    for mean, convention in (("a/b", "rate"), ("ab", "scale")):
        (claim,) = audited(tmp_path, GAMMA + f"$E[X] = {mean}$.").claims.values()
        assert claim.verdict == "holds" and f"gamma: {convention}" in claim.reason


def test_words_settle_a_convention(tmp_path):
    text = r"Let $X \sim \mathrm{Gam}(a, b)$ with shape $a$ and rate $b$. Then $E[X] = ab$."
    assert verdicts(audited(tmp_path, text)) == ["refuted"]


def test_one_statement_cannot_have_two_conventions(tmp_path):
    results = audited(tmp_path, GAMMA + r"$E[X] = a/b$. Also, $\mathrm{Var}(X) = a b^2$.")
    assert verdicts(results) == ["skipped", "skipped"] and "two conventions" in results.notes[0]
    results = audited(tmp_path, GAMMA + r"$E[X] = a/b$. Also, $\mathrm{Var}(X) = a b^2$. And $E[X^2] = a(a+1)/b^2$.")
    assert verdicts(results) == ["holds", "refuted", "holds"]


def test_each_step_of_a_chain_is_judged_and_the_first_break_is_named(tmp_path):
    rows = [r"\mathrm{Var}(X) &= E[X^2] - E[X]^2", r"&= p - p^2", r"&= p(1 + p)", r"&= p + p^2", r"&= p (1-p)"]
    text = "Let $X \\sim \\mathrm{Bern}(p)$.\n\\begin{align}\n" + " \\\\\n".join(rows) + "\\label{eq:v}\n\\end{align}"
    claims = audited(tmp_path, text, "notes.tex", repair=True).claims
    assert [claim.verdict for claim in claims.values()] == ["holds", "holds", "refuted", "holds", "refuted"]
    broken = claims["notes.tex:eq:v/3"]
    assert (str(broken.location), broken.location.label) == ("notes.tex:5", "eq:v")
    assert "first step" in broken.reason and "first breaks at notes.tex:eq:v/3" in claims["notes.tex:eq:v/5"].reason
    assert broken.repair.latex == r"p - p^{2} = p \, \left( 1 - p \right)"
