// The distributions of stdlib, and its samplers.
// Where `npm install @stdlib/stats @stdlib/random` has been run: conjcheck run --exec "node PATH/stdlib.js"

const load = require("node:module").createRequire(`${process.cwd()}/`);

const FEW = { max: 1e4 }; // its sums take a step for each draw or trial
const end = (value) => ({ inf: Infinity, "-inf": -Infinity })[value] ?? value;

// For each family: stdlib's name, its arguments, and the inputs that it takes if those are limited.
const families = {
  bernoulli: ["bernoulli", (p) => [p.p]],
  beta: ["beta", (p) => [p.alpha, p.beta]],
  beta_prime: ["betaprime", (p) => [p.alpha, p.beta], { "params.scale": 1 }],
  binomial: ["binomial", (p) => [p.trials, p.p]],
  chi_squared: ["chisquare", (p) => [p.df]],
  discrete_uniform: ["discrete-uniform", (p) => [p.low, p.high]],
  exponential: ["exponential", (p) => [p.rate]],
  f: ["f", (p) => [p.df1, p.df2]],
  gamma: ["gamma", (p) => [p.shape, p.rate]],
  geometric: ["geometric", (p) => [p.p]],
  hypergeometric: ["hypergeometric", (p) => [p.population, p.successes, p.draws], { "params.draws": FEW }],
  inverse_gamma: ["invgamma", (p) => [p.shape, p.scale]],
  inverse_gaussian: ["wald", (p) => [p.mean, p.shape]],
  laplace: ["laplace", (p) => [p.loc, p.scale]],
  lognormal: ["lognormal", (p) => [p.mu, p.sigma]],
  negative_binomial: ["negative-binomial", (p) => [p.successes, p.p]],
  normal: ["normal", (p) => [p.mean, p.sd]],
  pareto: ["pareto-type1", (p) => [p.shape, p.scale]],
  poisson: ["poisson", (p) => [p.rate]],
  rayleigh: ["rayleigh", (p) => [p.scale]],
  student_t: ["t", (p) => [p.df], { "params.loc": 0, "params.scale": 1 }],
  truncated_normal: ["truncated-normal", (p) => [end(p.low), end(p.high), p.mean, p.sd]],
  uniform: ["uniform", (p) => [p.low, p.high]],
  weibull: ["weibull", (p) => [p.shape, p.scale]],
};

// For each quantity: its own input, if it has one, and the names that stdlib may give its function.
const quantities = {
  pdf: ["x", "pdf", "pmf"],
  logpdf: ["x", "logpdf", "logpmf"],
  cdf: ["x", "cdf"],
  logcdf: ["x", "logcdf"],
  quantile: ["q", "quantile"],
  mean: [null, "mean"],
  median: [null, "median"],
  mode: [null, "mode"],
  variance: [null, "variance"],
  sd: [null, "stdev"],
  skewness: [null, "skewness"],
  kurtosis: [null, "kurtosis"],
  entropy: [null, "entropy"],
};

const samplers = load("@stdlib/random/base");
const operations = {};

// Not every distribution has an index of its functions, so each is looked for as a package of its own.
function find(name, key) {
  try {
    return load(`@stdlib/stats/base/dists/${name}/${key}`);
  } catch (error) {
    if (error.code !== "MODULE_NOT_FOUND") throw error;
  }
}

for (const [family, [name, args, accepts]] of Object.entries(families)) {
  for (const [quantity, [own, ...names]] of Object.entries(quantities)) {
    const method = names.map((key) => find(name, key)).find(Boolean);
    if (!method) continue;
    const first = own ? [own] : [];
    const run = (inputs) => method(...first.map((key) => inputs[key]), ...args(inputs.params));
    operations[`${family}.${quantity}`] = { inputs: ["params", ...first], accepts, run };
  }
  const sampler = samplers[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())];
  if (!sampler) continue;
  const run = ({ params, size, seed }) => {
    const draw = sampler.factory(...args(params), { seed: [seed + 1] }); // a seed must be positive
    return Array.from({ length: size }, () => draw());
  };
  operations[`${family}.sample`] = { inputs: ["params", "size", "seed"], accepts, run };
}

operations["binomial.entropy"].accepts = { "params.trials": FEW };

const encode = (key, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);

function answer({ protocol, id, operation, inputs }) {
  if (protocol) {
    const { version } = load("@stdlib/stats/package.json");
    return { protocol: 1, language: "javascript", name: "stdlib", version, operations };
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
