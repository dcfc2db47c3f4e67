"""The numbers in a budget that are set by hand, each with its reason. All else is derived from the formulas.

`unit` is MARGIN times the type's eps, and is what one operation of the careful formula is charged.
"""

# Sound arrangements of one formula take different numbers of operations, and library functions err by a few ulps.
# Right code has been seen to use up to a third of this.
MARGIN = 16

# A value is asked only if the type holds this many times it, since a sum or product on the way may be larger.
OVERFLOW_HEADROOM = 16

# A special function or a solver stops at a tolerance of its own. With the margin this is about 1e-12 in float64.
ITERATION_ROUNDINGS = 256

# The bound on a running sum already takes every rounding to go the same way, so it needs less margin than other
# operations: an addition is charged an eighth of a unit, which is four times the worst that it can do.
ADDITIONS_PER_UNIT = 8

# A tail of counts is summed mass by mass only so far. Past that, libraries use a special function.
LONGEST_SUM = 10**6

# Books print log(a / b) as log(a) - log(b), and log1p(x / s) as log(s + x) - log(s). So a logarithm is charged as if
# it were at least this large: the two terms together, for arguments from 1/20 to 20.
LOGARITHM_SIZE = 6

# The smaller tail is computed, and the larger is 1 minus it. Methods change sides near the mean, not at the median,
# so a tail of over a quarter may be the complement, and is charged as if it were 1.
TAIL_OR_COMPLEMENT = 4

# Each term of a log density is about an input times a logarithm, and a logarithm of a number below 1e27 is below this.
LARGEST_LOGARITHM = 64

# Where each value takes a quadrature over several axes, nudging is too slow. The slope in an input is then taken to
# be at most this many times the input: a digamma or a logarithm, at the moderate inputs that such operations get.
SLOPE_WITHOUT_NUDGING = 16

# Updates taken one row at a time pass through nearly singular matrices until there are as many rows as columns. The
# errors of the beliefs after fewer than this many observations are followed, which covers the widest design, of 5.
EARLY_OBSERVATIONS = 6

# A standard form of a filter or a regression may lose this factor, about half of float64's digits, and still
# pass. Inputs on which one loses more are not everyday ones, and there it is `fragile` at worst.
ORDINARY_LOSS = 1e8

# Predicting in the information form loses the ratio of the predicted variance to the process variance. It is allowed
# only so much of that, since other forms lose nothing there, and a small process variance is an everyday input.
PREDICTED_INFORMATION_LOSS = 1e6

# A recursion on probabilities multiplies two small numbers before it normalises, so each keeps its digits only down to
# this power of the type's smallest number.
LEAST_RELATIVE_PROBABILITY = 0.5

# The excess kurtosis is a ratio less this, so neither it nor a skewness is known better than a number of this size is.
NORMAL_KURTOSIS = 3
