"""The symbols that a reader can tell apart. Its card says which of them it has learnt."""

DIGITS = "0123456789"
MARKS = ".,-"
SIGNS = "/:+%"
FRACTIONS = "½¼¾"  # each is one symbol, whether it is written stacked or slanted
BRACKETS = "()"
LIMITS = "<>"
TEXT = DIGITS + MARKS + SIGNS + FRACTIONS + BRACKETS + LIMITS  # what an answer is spelt with

CURRENCY = "$"  # also £ and €
DEGREE = "°"
UNITS = CURRENCY + DEGREE  # recognised, and left out of an answer

BLANK = " "  # no character is centred here
PADDING = "x"  # a cross, as in the unused boxes of a comb
OTHER = "?"  # a tick, a tally, a ditto mark, a tangle
WORD = "a"
STRUCK = "#"  # a value that was struck out
PRINT = "p"  # printed letters, such as a caption or a unit
OBSCURED = "*"  # a blot or a hole, where a character may have been
RUNS = OTHER + WORD + STRUCK + PRINT + OBSCURED  # each is one symbol, however far it stretches

# What a card that names no alphabet has.
BASIC = DIGITS + MARKS + OTHER + BLANK
# A symbol's place in FULL decides its RBF code, so new symbols go at the end.
FULL = BASIC + SIGNS + PADDING + WORD + STRUCK + PRINT
FULL += FRACTIONS + BRACKETS + LIMITS + UNITS + OBSCURED
