"""What the generated writers write."""

from random import Random

from model.nets.reader_architecture import DIGITS, OTHER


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


def anything(dice: Random) -> str:
    roll = dice.random()
    if roll < 0.02:
        return ""
    if roll < 0.05:
        return OTHER * dice.randint(1, 3)
    if roll < 0.23:
        return decimal(dice)
    text = digits(dice, dice.choice((1, 2, 2, 3, 4, 4, 5, 5, 6, 7, 8)))
    if len(text) > 3 and dice.random() < 0.3:
        text = text[:-3] + dice.choice("...,") + text[-3:]
    if dice.random() < 0.15:
        text += dice.choice((".", ".", ",", "-", "-", ".-", ",-"))
    if dice.random() < 0.06:
        place = dice.choice((0, len(text), len(text), dice.randint(0, len(text))))
        text = text[:place] + OTHER + text[place:]
    return text
