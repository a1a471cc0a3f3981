"""What the generated writers write."""

from random import Random

from model.nets.alphabet import DIGITS, OTHER

_LETTERS = "aaabcddeeeefghhikllmnnnoprrssttuvwxy"
_WORDS = (
    "nil nil none zero one two three four five six seven eight nine ten only abs absent na n/a ok "
    "yes no late void total name date score mark kg cm mm ml km pcs eur usd ref code class sum min"
)


def digits(dice: Random, length: int) -> str:
    text = dice.choices(DIGITS, k=length)
    if dice.random() < 0.15:  # a round sum, whose zeros run together
        zeros = dice.randint(0, length - 1)
        text[length - zeros :] = "0" * zeros
    elif dice.random() < 0.15 and length > 1:
        place = dice.randrange(length - 1)
        text[place] = text[place + 1] = dice.choice("1" + DIGITS)
    return "".join(text)


def decimal(dice: Random) -> str:
    """A number with a separator, a minus sign or both."""
    whole = digits(dice, dice.randint(1, 3))
    fraction = dice.choice("..,") + digits(dice, dice.randint(1, 3))
    if dice.random() < 0.05:
        return "." + fraction[1:]
    return dice.choice([whole + fraction] * 2 + ["-" + whole + fraction, "-" + whole])


def amount(dice: Random, fewest: int = 1) -> str:
    text = digits(
        dice, dice.choice([n for n in (1, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 6, 7) if n >= fewest])
    )
    if len(text) > 3 and dice.random() < 0.3:
        text = text[:-3] + dice.choice("...,") + text[-3:]
    if dice.random() < 0.05 * (fewest + 1):
        text += dice.choice((".", ".", ",", "-", "-", ".-", ",-"))
    elif dice.random() < 0.02:
        text = f"-{text}-"
    return text


def short(dice: Random) -> str:
    """What a cell of a table mostly holds."""
    whole = digits(dice, dice.choice((1, 2, 2, 2, 3)))
    return whole + dice.choice(".,") + digits(dice, 1) if dice.random() < 0.4 else whole


def measurement(dice: Random) -> str:
    whole = digits(dice, dice.choice((1, 2, 2, 2, 3)))
    return whole + dice.choice((".", ".", ",", ",", "")) + digits(dice, dice.choice((1, 1, 1, 2)))


def date(dice: Random) -> str:
    day, month = (f"{dice.randint(1, most):0{dice.randint(1, 2)}}" for most in (31, 12))
    year = str(dice.randint(1930, 2060))[dice.choice((0, 2)) :]
    parts = dice.choice([(day, month, year)] * 4 + [(month, day, year), (year, month, day)])
    return dice.choice("////.-").join(parts)


def with_sign(dice: Random) -> str:
    """A mark out of so many, a time, a percentage or a sum."""
    first, second = (digits(dice, dice.choice((1, 2, 2))) for _ in range(2))
    time = f"{dice.randint(0, 24):0{dice.randint(1, 2)}}:{dice.randint(0, 59):02}"
    out_of = f"{dice.choice((first, short(dice)))}/{dice.choice((second, '10', '20', '100'))}"
    signed = (f"+{short(dice)}", f"{first}+{second}", f"{first}-{second}", f"{short(dice)}%")
    return dice.choice((time, time, out_of, out_of, *signed))


def anything(dice: Random) -> str:
    text = dice.choices((amount, short, decimal, with_sign, date), (40, 20, 12, 15, 13))[0](dice)
    if dice.random() < 0.025:
        place = dice.choice((0, len(text), len(text), dice.randint(0, len(text))))
        text = text[:place] + OTHER + text[place:]
    return text


def word(dice: Random) -> str:
    if dice.random() < 0.25:
        text = "".join(dice.choices(_LETTERS, k=dice.randint(2, 6)))
    else:
        text = dice.choice(_WORDS.split())
    return dice.choice((text, text, text.upper(), text.title()))
