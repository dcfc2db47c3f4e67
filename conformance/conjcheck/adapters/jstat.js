// jStat's distributions. Where `npm install jstat` has been run: conjcheck run --exec "node PATH/jstat.js"

const load = require("node:module").createRequire(`${process.cwd()}/`);
const jStat = load("jstat");

// jStat sums these distribution functions term by term.
const FEW_TERMS = { x: { max: 1e5 } };
const SUMMED = ["binomial", "negbin", "poisson", "hypgeom"];

// For each family, jStat's name, its arguments, and any limits on them.
const families = {
  beta: ["beta", (p) => [p.alpha, p.beta]],
  binomial: ["binomial", (p) => [p.trials, p.p]],
  chi_squared: ["chisquare", (p) => [p.df]],
  exponential: ["exponential", (p) => [p.rate]],
  f: ["centralF", (p) => [p.df1, p.df2]],
  gamma: ["gamma", (p) => [p.shape, p.scale]],
  hypergeometric: ["hypgeom", (p) => [p.population, p.successes, p.draws]],
  inverse_gamma: ["invgamma", (p) => [p.shape, p.scale]],
  laplace: ["laplace", (p) => [p.loc, p.scale]],
  lognormal: ["lognormal", (p) => [p.mu, p.sigma]],
  negative_binomial: ["negbin", (p) => [p.successes, p.p], { "params.successes": "integer" }],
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
function hook(family, name, args, limits = {}, place = () => [0, 1]) {
  const d = jStat[name];
  const standard = (params, x) => (x - place(params)[0]) / place(params)[1];
  const placed = (params, z) => place(params)[0] + place(params)[1] * z;
  const add = (quantity, method, inputs, run) => {
    const accepts = method === "cdf" && SUMMED.includes(name) ? { ...limits, ...FEW_TERMS } : limits;
    if (d[method]) operations[`${family}.${quantity}`] = { inputs: ["params", ...inputs], accepts, run };
  };
  add("pdf", "pdf", ["x"], ({ params, x }) => d.pdf(standard(params, x), ...args(params)) / place(params)[1]);
  add("cdf", "cdf", ["x"], ({ params, x }) => d.cdf(standard(params, x), ...args(params)));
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

for (const [family, description] of Object.entries(families)) hook(family, ...description);
delete operations["uniform.mode"]; // no point is the only mode
hook("student_t", "studentt", (p) => [p.df], {}, (p) => [p.loc, p.scale]);

const encode = (key, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);

function answer({ protocol, id, operation, inputs }) {
  if (protocol) {
    const { version } = load("jstat/package.json");
    return { protocol: 1, language: "javascript", name: "jStat", version, operations };
  }
  try {
    return { id, value: operations[operation].run(inputs) };
  } catch (error) {
    return { id, error: String(error) };
  }
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)), encode)));
