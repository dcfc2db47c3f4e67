// The same small library in JavaScript, behind the protocol.
const readline = require("node:readline");

const LARGE = 15; // from which the asymptotic series are used
const TINY = 1e-300;

function logGamma(x) {
  if (x < LARGE) return logGamma(x + 1) - Math.log(x);
  const s = 1 / (x * x);
  const series = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

function digamma(x) {
  if (x < LARGE) return digamma(x + 1) - 1 / x;
  const s = 1 / (x * x);
  return Math.log(x) - 0.5 / x - s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))));
}

const logBeta = (a, b) => logGamma(a) + logGamma(b) - logGamma(a + b);

// first + a1 / (b1 + a2 / (b2 + ...)), where term(k) is [ak, bk], by Lentz's method.
function continuedFraction(first, term) {
  let [value, c, d] = [first || TINY, first || TINY, 0];
  for (let k = 1; k < 1e5; k++) {
    const [a, b] = term(k);
    d = 1 / (b + a * d || TINY);
    c = b + a / c || TINY;
    value *= c * d;
    if (Math.abs(c * d - 1) < 3e-16) break;
  }
  return value;
}

function gammaTails(a, x) {
  if (x <= 0) return [0, 1];
  const front = Math.exp(a * Math.log(x) - x - logGamma(a));
  if (x > a + 1) {
    const upper = front / continuedFraction(x + 1 - a, (k) => [k * (a - k), x + 2 * k + 1 - a]);
    return [1 - upper, upper];
  }
  let total = 0;
  for (let k = 1, term = 1 / a; term > total * 1e-17; term *= x / (a + k++)) total += term;
  return [front * total, 1 - front * total];
}

function betaTail(a, b, x, logX, logRest) {
  const term = (k) => {
    const m = Math.floor(k / 2);
    const top = k % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    return [(top * x) / ((a + k - 1) * (a + k)), 1];
  };
  return Math.exp(a * logX + b * logRest - logBeta(a, b)) / a / continuedFraction(1, term);
}

function betaCdf(a, b, x) {
  if (x <= 0 || x >= 1) return x <= 0 ? 0 : 1;
  const [logX, logRest] = [Math.log(x), Math.log1p(-x)];
  return x < (a + 1) / (a + b + 2) ? betaTail(a, b, x, logX, logRest) : 1 - betaTail(b, a, 1 - x, logRest, logX);
}

function normalCdf(z) {
  const beyond = gammaTails(0.5, (z * z) / 2)[1] / 2;
  return z < 0 ? beyond : 1 - beyond;
}

const sum = (values) => values.reduce((total, x) => total + x, 0);

const operations = {
  "gamma.entropy": ({ params: { shape: a, rate } }) => a - Math.log(rate) + logGamma(a) + (1 - a) * digamma(a),
  "beta.entropy": ({ params: { alpha: a, beta: b } }) =>
    logBeta(a, b) - (a - 1) * digamma(a) - (b - 1) * digamma(b) + (a + b - 2) * digamma(a + b),
  "gamma.variance": ({ params: { shape, rate } }) => shape / rate ** 2,
  "beta.mean": ({ params: { alpha: a, beta: b } }) => a / (a + b),
  "beta.variance": ({ params: { alpha: a, beta: b } }) => (a * b) / ((a + b) ** 2 * (a + b + 1)),
  "gamma.cdf": ({ params: { shape, rate }, x }) => gammaTails(shape, rate * x)[0],
  "beta.cdf": ({ params: { alpha, beta }, x }) => betaCdf(alpha, beta, x),
  "normal.cdf": ({ params: { mean, sd }, x }) => normalCdf((x - mean) / sd),
  "poisson-gamma.posterior": ({ prior, data }) => ({ shape: prior.shape + sum(data), rate: prior.rate + data.length }),
  "bernoulli-beta.posterior": ({ prior, data }) => ({
    alpha: prior.alpha + sum(data),
    beta: prior.beta + (data.length - sum(data)),
  }),
  "exponential-gamma.posterior": ({ prior, data }) => ({
    shape: prior.shape + data.length,
    rate: prior.rate + sum(data),
  }),
};

// Past these shapes, the series and the continued fractions cancel or take too many terms.
const SHAPES = { min: 1e-9, max: 1e7 };
const moderate = (...names) => ({ accepts: Object.fromEntries(names.map((name) => [`params.${name}`, SHAPES])) });
const declared = { "gamma.cdf": moderate("shape"), "beta.cdf": moderate("alpha", "beta") };

function reply(request) {
  if (request.protocol) {
    const entries = Object.keys(operations).map((name) => [name, declared[name] ?? {}]);
    return { protocol: 1, name: "peer", language: "javascript", operations: Object.fromEntries(entries) };
  }
  return { id: request.id, value: operations[request.operation](request.inputs) };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => console.log(JSON.stringify(reply(JSON.parse(line)))));
