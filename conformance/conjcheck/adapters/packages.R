# R's stats, extraDistr and LearnBayes, one to a run: conjcheck run --exec "Rscript PATH/packages.R extraDistr"

package <- match.arg(commandArgs(TRUE), c("stats", "extraDistr", "LearnBayes"))
library(package, character.only = TRUE)

unsupported <- function(reason) stop(errorCondition(reason, class = "unsupported"))

operations <- list()
implements <- function(id, f) operations[[id]] <<- f

# R names a distribution's functions dNAME, pNAME, qNAME and rNAME. `arguments` gives what follows the first, and
# `shift` is added to the variable. A distribution function that is `summed` takes time and memory in proportion to x.
family <- function(id, name, arguments, shift = 0, summed = FALSE) {
  force(arguments)
  has <- function(letter) paste0(letter, name) %in% getNamespaceExports(package)
  ask <- function(letter, first, params, ...) {
    if (summed && letter == "p" && first > 1e6) unsupported("it would tabulate over a million terms")
    do.call(paste0(letter, name), c(list(first), arguments(params), list(...)))
  }
  add <- function(letter, quantity, f) if (has(letter)) implements(paste0(id, ".", quantity), f)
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

  trials <- function(params) {
    if (params$trials > .Machine$integer.max) unsupported("the number of trials must be an R integer")
    params$trials
  }
  family("multinomial", "multinom", function(p) list(trials(p), p$p))
  implements("multinomial.sample", function(params, size, seed) {
    set.seed(seed)
    t(rmultinom(size, trials(params), params$p))
  })
  implements("hypergeometric.sample", function(params, size, seed) {
    if (params$population > .Machine$integer.max) unsupported("rhyper is documented as slow beyond R's integers")
    set.seed(seed)
    rhyper(size, params$successes, params$population - params$successes, params$draws)
  })
  implements("wishart.sample", function(params, size, seed) {
    if (params$df < nrow(params$scale)) unsupported("rWishart needs df of at least the dimension")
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

  # Its updates are for mixtures of conjugate priors. These have one component.
  implements("binomial-beta.posterior", function(prior, data, trials) {
    post <- binomial.beta.mix(1, cbind(prior$alpha, prior$beta), c(sum(data), sum(trials - data)))$betapar
    list(alpha = post[1], beta = post[2])
  })
  implements("poisson-gamma.posterior", function(prior, data, exposure) {
    post <- poisson.gamma.mix(1, cbind(prior$shape, prior$rate), list(y = data, t = exposure))$gammapar
    list(shape = post[1], rate = post[2])
  })
  implements("normal-normal.posterior", function(prior, data, known) {
    if (!length(data)) unsupported("it takes one observation, such as a mean")
    post <- normal.normal.mix(1, cbind(prior$mean, prior$variance), c(mean(data), known$variance / length(data)))
    list(mean = post$normalpar[1], variance = post$normalpar[2])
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
    wanted <- lapply(operations, function(f) list(inputs = I(names(formals(f)))))
    version <- as.character(packageVersion(package))
    name <- if (package == "stats") "R stats" else package
    return(list(protocol = 1, language = "r", name = name, version = version, operations = wanted))
  }
  reply <- tryCatch(
    list(value = encode(do.call(operations[[request$operation]], decode(request$inputs)))),
    unsupported = function(e) list(unsupported = conditionMessage(e)),
    error = function(e) list(error = conditionMessage(e))
  )
  c(list(id = request$id), reply)
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  writeLines(jsonlite::toJSON(answer(jsonlite::parse_json(line)), auto_unbox = TRUE))
  flush(stdout())
}
