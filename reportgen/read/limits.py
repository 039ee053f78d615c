"""Sizes past which input is refused. Each is far above real use; docs/performance.md lists them."""

MOST_CLASSES = 20_000
MOST_MODELS = 50
MOST_GROUPS = 1_000
MOST_GROUP_CURVES = 200_000  # groups x score columns
MOST_COLUMNS = 100_000
MOST_RUNS = 1_000  # models x seeds x splits
MOST_SHEET_CELLS = 50_000_000
MOST_LABEL_CELLS = 2_000_000_000  # multilabel rows x labels, a byte each
LONGEST_LINE = 16 << 20  # bytes
LONGEST_NAME = 2_000  # characters
DEEPEST_JSON = 32
# An archive is refused if it inflates past both of these.
MOST_INFLATED = 1 << 30  # bytes
MOST_INFLATION = 200  # times its size
LARGEST_NUMBER = 1e150  # Its square must stay finite.
LARGEST_AMOUNT = 1e15
LEAST_WEIGHT = 1e-30
