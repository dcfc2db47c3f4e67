# R's stats, extraDistr and LearnBayes, one to a run: conjcheck run --exec "Rscript PATH/packages.R extraDistr"

package <- match.arg(commandArgs(TRUE), c("stats", "extraDistr", "LearnBayes"))
library(package, character.only = TRUE)

operations <- list()
implements <- function(id, f, accepts = NULL) operations[[id]] <<- list(f = f, accepts = accepts)

# R names a distribution's functions dNAME, pNAME, qNAME and rNAME. `arguments` gives what follows the first, and
# `shift` is added to the variable. A distribution function that is `summed` takes time and memory in proportion to x.
family <- function(id, name, arguments, shift = 0, summed = FALSE, accepts = NULL) {
  force(arguments)
  has <- function(letter) paste0(letter, name) %in% getNamespaceExports(package)
  ask <- function(letter, first, params, ...) {
    do.call(paste0(letter, name), c(list(first), arguments(params), list(...)))
  }
  add <- function(letter, quantity, f) {
    if (summed && letter == "p") accepts <- c(accepts, list(x = list(max = 1e5)))
    if (has(letter)) implements(paste0(id, ".", quantity), f, accepts)
  }
  add("d", "pdf", function(params, x) ask("d", x - shift, params))
  add("d", "logpdf", function(params, x) ask("d", x - shift, params, log = TRUE))
  add("p", "cdf", function(params, x) ask("p", x - shift, params))
  add("p", "sf", function(params, x) ask("p", x - shift, params, lower.tail = FALSE))
  add("p", "logcdf", function(params, x) ask("p", x - shift, params, log.p = TRUE))
  add("p", "logsf", function(params, x) ask("p", x - shift, params, lower.tail = FALSE, log.p = TRUE))
  add("q", "quantile", function(params, q) ask("q", q, params) + shift)
  add("q", "isf", function(params, q) ask("q", q, params, lower.tail = FALSE) + shift)
  add("r", "sample", function(params, size, seed) {
    set.seed(seed)
    ask("r", size, params) + shift
  })
}

if (package == "stats") {
  family("beta", "beta", function(p) list(p$alpha, p$beta))
  family("binomial", "binom", function(p) list(p$trials, p$p))
  family("chi_squared", "chisq", function(p) list(p$df))
  family("exponential", "exp", function(p) list(p$rate))
  family("f", "f", function(p) list(p$df1, p$df2))
  family("gamma", "gamma", function(p) list(p$shape, p$rate))
  family("geometric", "geom", function(p) list(p$p))
  family("hypergeometric", "hyper", function(p) list(p$successes, p$population - p$successes, p$draws))
  family("lognormal", "lnorm", function(p) list(p$mu, p$sigma))
  family("negative_binomial", "nbinom", function(p) list(p$successes, p$p))
  family("normal", "norm", function(p) list(p$mean, p$sd))
  family("poisson", "pois", function(p) list(p$rate))
  family("uniform", "unif", function(p) list(p$low, p$high))
  family("weibull", "weibull", function(p) list(p$shape, p$scale))

  standard <- function(params, x) (x - params$loc) / params$scale
  implements("student_t.pdf", function(params, x) dt(standard(params, x), params$df) / params$scale)
  implements("student_t.logpdf", function(params, x) dt(standard(params, x), params$df, log = TRUE) - log(params$scale))
  implements("student_t.cdf", function(params, x) pt(standard(params, x), params$df))
  implements("student_t.sf", function(params, x) pt(standard(params, x), params$df, lower.tail = FALSE))
  implements("student_t.quantile", function(params, q) params$loc + params$scale * qt(q, params$df))
  implements("student_t.logcdf", function(params, x) pt(standard(params, x), params$df, log.p = TRUE))
  implements("student_t.logsf", function(params, x) pt(standard(params, x), params$df, lower.tail = FALSE, log.p = TRUE))
  implements("student_t.isf", function(params, q) params$loc + params$scale * qt(q, params$df, lower.tail = FALSE))
  implements("student_t.sample", function(params, size, seed) {
    set.seed(seed)
    params$loc + params$scale * rt(size, params$df)
  })

  # Trials must be an R integer, and rhyper is documented as slow for a population that is not one.
  an_integer <- list(max = .Machine$integer.max)
  family("multinomial", "multinom", function(p) list(p$trials, p$p), accepts = list(params.trials = an_integer))
  implements("multinomial.sample", accepts = list(params.trials = an_integer), function(params, size, seed) {
    set.seed(seed)
    t(rmultinom(size, params$trials, params$p))
  })
  implements("hypergeometric.sample", accepts = list(params.population = an_integer), function(params, size, seed) {
    set.seed(seed)
    rhyper(size, params$successes, params$population - params$successes, params$draws)
  })
  implements("wishart.sample", accepts = list(params.df = list(min = "d")), function(params, size, seed) {
    set.seed(seed)
    aperm(rWishart(size, params$df, params$scale))
  })
}

if (package == "extraDistr") {
  family("bernoulli", "bern", function(p) list(p$p))
  family("beta_binomial", "bbinom", function(p) list(p$trials, p$alpha, p$beta), summed = TRUE)
  family("beta_negative_binomial", "bnbinom", function(p) list(p$successes, p$alpha, p$beta), summed = TRUE)
  family("beta_prime", "betapr", function(p) list(p$alpha, p$beta, p$scale))
  family("categorical", "cat", function(p) list(p$p), shift = -1)
  family("dirichlet", "dirichlet", function(p) list(p$alpha))
  family("dirichlet_multinomial", "dirmnom", function(p) list(p$trials, p$alpha))
  family("discrete_uniform", "dunif", function(p) list(p$low, p$high))
  family("inverse_gamma", "invgamma", function(p) list(p$shape, p$scale))
  family("inverse_gaussian", "wald", function(p) list(p$mean, p$shape))
  family("laplace", "laplace", function(p) list(p$loc, p$scale))
  family("lomax", "lomax", function(p) list(1 / p$scale, p$shape))
  family("multinomial", "mnom", function(p) list(p$trials, p$p))
  family("pareto", "pareto", function(p) list(p$shape, p$scale))
  family("rayleigh", "rayleigh", function(p) list(p$scale))
  family("scaled_inverse_chi2", "invchisq", function(p) list(p$df, p$scale2))
  family("student_t", "lst", function(p) list(p$df, p$loc, p$scale))
  family("truncated_normal", "tnorm", function(p) list(p$mean, p$sd, p$low, p$high))
  family("truncated_poisson", "tpois", function(p) list(p$rate, p$low - 1, p$high)) # its lower end is left out
}

if (package == "LearnBayes") {
  family("dirichlet", "dirichlet", function(p) list(p$alpha))
  family("inverse_gamma", "igamma", function(p) list(p$shape, p$scale))
  family("multivariate_normal", "mnorm", function(p) list(p$mean, p$covariance))
  family("multivariate_t", "mt", function(p) list(p$loc, p$shape_matrix, p$df))
  implements("beta_binomial.pdf", function(params, x) pbetap(c(params$alpha, params$beta), params$trials, x))

  # Its updates are for mixtures of conjugate priors. A single prior is a mixture of one.
  rows <- function(priors, names) t(sapply(priors, function(prior) unlist(prior[names])))
  binomial <- function(priors, proportions, data, trials) {
    binomial.beta.mix(proportions, rows(priors, c("alpha", "beta")), c(sum(data), sum(trials - data)))
  }
  poisson <- function(priors, proportions, data, exposure) {
    poisson.gamma.mix(proportions, rows(priors, c("shape", "rate")), list(y = data, t = exposure))
  }
  normal <- function(priors, proportions, data, known) {
    normal.normal.mix(proportions, rows(priors, c("mean", "variance")), c(mean(data), known$variance / length(data)))
  }
  named <- function(values, ...) setNames(as.list(values), c(...))
  some <- list(n = list(min = 1)) # these two have no way to be given no data

  implements("binomial-beta.posterior", function(prior, data, trials) {
    named(binomial(list(prior), 1, data, trials)$betapar, "alpha", "beta")
  })
  implements("poisson-gamma.posterior", accepts = some, function(prior, data, exposure) {
    named(poisson(list(prior), 1, data, exposure)$gammapar, "shape", "rate")
  })
  implements("normal-normal.posterior", accepts = some, function(prior, data, known) {
    named(normal(list(prior), 1, data, known)$normalpar, "mean", "variance")
  })
  implements("binomial-beta.mixture_posterior", function(components, proportions, data, trials) {
    binomial(components, proportions, data, trials)$probs
  })
  implements("poisson-gamma.mixture_posterior", accepts = some, function(components, proportions, data, exposure) {
    poisson(components, proportions, data, exposure)$probs
  })
  implements("normal-normal.mixture_posterior", accepts = some, function(components, proportions, data, known) {
    normal(components, proportions, data, known)$probs
  })
}

# The rest is the protocol: one line of JSON in, one line out.

# Numbers become a vector of doubles, since R's integers overflow at 2^31, and rows of them a matrix.
# Anything else stays a list: named parameters, the parts of a compound point, or several matrices.
decode <- function(x) {
  if (!is.list(x)) {
    return(if (is.logical(x)) x else as.double(x))
  }
  if (!length(x)) {
    return(numeric())
  }
  parts <- lapply(x, decode)
  if (!is.null(names(x))) {
    return(parts)
  }
  nested <- vapply(x, is.list, TRUE)
  if (!any(nested)) {
    return(unlist(parts))
  }
  is_row <- function(part) is.atomic(part) && is.null(dim(part)) && length(part) == length(parts[[1]])
  if (all(nested) && all(vapply(parts, is_row, TRUE))) do.call(rbind, parts) else parts
}

# jsonlite would round numbers, so they go as text.
encode <- function(x) {
  if (is.list(x)) {
    return(lapply(x, encode))
  }
  structure(sprintf("%.17g", as.double(x)), dim = dim(x))
}

answer <- function(request) {
  if (!is.null(request$protocol)) {
    wanted <- lapply(operations, function(o) Filter(length, list(inputs = I(names(formals(o$f))), accepts = o$accepts)))
    version <- as.character(packageVersion(package))
    name <- if (package == "stats") "R stats" else package
    return(list(protocol = 1, language = "r", name = name, version = version, operations = wanted))
  }
  reply <- tryCatch(
    list(value = encode(do.call(operations[[request$operation]]$f, decode(request$inputs)))),
    error = function(e) list(error = conditionMessage(e))
  )
  c(list(id = request$id), reply)
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  writeLines(jsonlite::toJSON(answer(jsonlite::parse_json(line)), auto_unbox = TRUE, digits = NA))
  flush(stdout())
}
