// jStat's distributions. Where `npm install jstat` has been run: conjcheck run --exec "node PATH/jstat.js"

const load = require("node:module").createRequire(`${process.cwd()}/`);
const jStat = load("jstat");

class Unsupported extends Error {}

// jStat sums these distribution functions term by term.
const MAX_TERMS = 1e6;
const SUMMED = ["binomial", "negbin", "poisson", "hypgeom"];

function whole(successes) {
  if (successes % 1) throw new Unsupported("the number of successes must be whole");
  return successes;
}

// For each family, jStat's name and its arguments.
const families = {
  beta: ["beta", (p) => [p.alpha, p.beta]],
  binomial: ["binomial", (p) => [p.trials, p.p]],
  exponential: ["exponential", (p) => [p.rate]],
  gamma: ["gamma", (p) => [p.shape, p.scale]],
  hypergeometric: ["hypgeom", (p) => [p.population, p.successes, p.draws]],
  inverse_gamma: ["invgamma", (p) => [p.shape, p.scale]],
  laplace: ["laplace", (p) => [p.loc, p.scale]],
  lognormal: ["lognormal", (p) => [p.mu, p.sigma]],
  negative_binomial: ["negbin", (p) => [whole(p.successes), p.p]],
  normal: ["normal", (p) => [p.mean, p.sd]],
  pareto: ["pareto", (p) => [p.scale, p.shape]],
  poisson: ["poisson", (p) => [p.rate]],
  uniform: ["uniform", (p) => [p.low, p.high]],
  weibull: ["weibull", (p) => [p.scale, p.shape]],
};

// Marsaglia's xorshift, since Math.random takes no seed.
function generator(seed) {
  let [a, b, c, d] = [seed ^ 0x9e3779b9, 0x243f6a88, 0x85a308d3, 0x13198a2e];
  const word = () => {
    const t = a ^ (a << 11);
    [a, b, c, d] = [b, c, d, d ^ (d >>> 19) ^ t ^ (t >>> 8)];
    return d >>> 0;
  };
  for (let i = 0; i < 64; i++) word();
  return () => (word() + (word() + 0.5) / 2 ** 32) / 2 ** 32;
}

const operations = {};

// `place` gives the location and scale that the caller has to apply, for a distribution that jStat has in standard form.
function hook(family, name, args, place = () => [0, 1]) {
  const d = jStat[name];
  const standard = (params, x) => (x - place(params)[0]) / place(params)[1];
  const placed = (params, z) => place(params)[0] + place(params)[1] * z;
  const add = (quantity, method, inputs, run) => {
    if (d[method]) operations[`${family}.${quantity}`] = { inputs: ["params", ...inputs], run };
  };
  add("pdf", "pdf", ["x"], ({ params, x }) => d.pdf(standard(params, x), ...args(params)) / place(params)[1]);
  add("cdf", "cdf", ["x"], ({ params, x }) => {
    if (SUMMED.includes(name) && x > MAX_TERMS) throw new Unsupported("jStat would add over a million terms");
    return d.cdf(standard(params, x), ...args(params));
  });
  add("quantile", "inv", ["q"], ({ params, q }) => placed(params, d.inv(q, ...args(params))));
  add("mean", "mean", [], ({ params }) => placed(params, d.mean(...args(params))));
  add("median", "median", [], ({ params }) => placed(params, d.median(...args(params))));
  add("mode", "mode", [], ({ params }) => placed(params, d.mode(...args(params))));
  add("variance", "variance", [], ({ params }) => d.variance(...args(params)) * place(params)[1] ** 2);
  add("sample", "sample", ["size", "seed"], ({ params, size, seed }) => {
    jStat.setRandom(generator(seed));
    return Array.from({ length: size }, () => placed(params, d.sample(...args(params))));
  });
}

for (const [family, [name, args]] of Object.entries(families)) hook(family, name, args);
delete operations["uniform.mode"]; // no point is the only mode
hook("student_t", "studentt", (p) => [p.df], (p) => [p.loc, p.scale]);

const encode = (key, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);

function answer({ protocol, id, operation, inputs }) {
  if (protocol) {
    const { version } = load("jstat/package.json");
    return { protocol: 1, language: "javascript", name: "jStat", version, operations };
  }
  try {
    return { id, value: operations[operation].run(inputs) };
  } catch (error) {
    return error instanceof Unsupported ? { id, unsupported: error.message } : { id, error: String(error) };
  }
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)), encode)));
