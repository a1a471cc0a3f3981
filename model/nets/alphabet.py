"""The symbols that a reader can tell apart. Its card says which of them it has learnt."""

DIGITS = "0123456789"
MARKS = ".,-"
SIGNS = "/:+%"
TEXT = DIGITS + MARKS + SIGNS  # what an answer is spelt with

BLANK = " "  # no character is centred here
PADDING = "x"  # a cross, as in the unused boxes of a comb
OTHER = "?"  # a tick, a tally, a currency sign, a tangle
WORD = "a"
STRUCK = "#"  # a value that was struck out
PRINT = "p"  # printed letters, such as a caption or a unit
RUNS = OTHER + WORD + STRUCK + PRINT  # each is one symbol, however far it stretches

# What a card that names no alphabet has.
BASIC = DIGITS + MARKS + OTHER + BLANK
FULL = BASIC + SIGNS + PADDING + WORD + STRUCK + PRINT
