"""The sizes past which a claim is refused, and the work past which it is given up."""

MAX_FILE_BYTES = 5_000_000
MAX_CLAIMS = 5_000
MIN_DIGITS, MAX_DIGITS = 30, 100
MAX_CHARACTERS = 20_000  # of one formula
MAX_DEPTH = 120  # operations inside one another, with definitions written out
MAX_OPERATIONS = 30_000  # in a claim, with definitions written out
MAX_BINDERS = 4  # integrals, sums, derivatives and limits inside one another
MAX_SYMBOLS = 100  # entries of for_all, let, assume or model
MAX_LENGTH = 2_000  # of the data, or of a vector
MAX_DIMENSION = 12  # of a declared matrix

# Work is counted in operations, not seconds, so that a verdict is the same on every machine.
MAX_WORK_AT_POINT = 12_000_000
MAX_WORK = 60_000_000
