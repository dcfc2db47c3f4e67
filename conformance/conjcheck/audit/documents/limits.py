"""The sizes past which a document is refused, or one of its steps is skipped."""

MAX_DOCUMENT_BYTES = 2_000_000  # with what it includes
MAX_NOTEBOOK_BYTES = 50_000_000  # most of a notebook is its outputs, which are not read
MAX_INCLUDES = 500
MAX_FORMULAS = 20_000  # in a document
MAX_FORMULA_CHARACTERS = 20_000
MAX_PARTS = 300  # statements or signs of a formula, and factors of a product
MAX_NESTING = 40  # brackets, arguments or macros inside one another
MAX_EXPANSIONS = 2_000  # of macros, for one use in the text
MAX_ALL_EXPANSIONS = 500_000
MAX_ARGUMENT_SEARCH = 20_000_000  # characters that are searched, in all, for the ends of macros' arguments
MAX_READINGS = 48  # of one step
MAX_TRANSLATION_WORK = 5_000  # parts of one step, with its definitions written out
REACH = 300  # formulas; what was said longer ago has to be said again, or be in a comment
