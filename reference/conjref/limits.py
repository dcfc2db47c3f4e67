"""The sizes past which input is refused."""

DEFAULT_DIGITS = 50
MAX_DIGITS = 1_000
MAX_EXPONENT = 5_000  # of ten, either way, and the most digits in one number
MAX_VECTOR = 10_000  # entries of a vector parameter
MAX_MATRIX = 100  # rows or columns of a matrix parameter
MAX_OBSERVATIONS = 100_000_000
MAX_DRAWS = 10_000_000
MAX_DRAWN_NUMBERS = 100_000_000  # in all the draws together
MAX_ENTRIES = 1_000_000  # of a result
MAX_CONFIRMED_ROWS = 10_000  # distinct observations, each of which is visited at every node of a quadrature
MAX_CONFIRMED_POINT = 120  # numbers in a point of the distribution that is integrated
MAX_RIVALS = 50  # distributions that one is compared with
