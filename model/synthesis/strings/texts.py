"""Random texts for the generated writers to write."""

from random import Random

from model.nets.alphabet import CURRENCY, DEGREE, DIGITS, OTHER

_LETTERS = "aaabcddeeeefghhikllmnnnoprrssttuvwxy"
_WORDS = (
    "nil nil none zero one two three four five six seven eight nine ten only abs absent na n/a ok "
    "yes no late void total name date score mark kg cm mm ml km pcs eur usd ref code class sum min"
)


def digits(rng: Random, length: int) -> str:
    text = rng.choices(DIGITS, k=length)
    if rng.random() < 0.15:  # a round sum, whose zeros run together
        zeros = rng.randint(0, length - 1)
        text[length - zeros :] = "0" * zeros
    elif rng.random() < 0.15 and length > 1:
        place = rng.randrange(length - 1)
        text[place] = text[place + 1] = rng.choice("1" + DIGITS)
    return "".join(text)


def decimal(rng: Random) -> str:
    """A number with a separator, a minus sign or both."""
    whole = digits(rng, rng.randint(1, 3))
    fraction = rng.choice("..,") + digits(rng, rng.randint(1, 3))
    if rng.random() < 0.22:
        return "." + fraction[1:]
    return rng.choice([whole + fraction] * 2 + ["-" + whole + fraction, "-" + whole])


def amount(rng: Random, fewest: int = 1) -> str:
    text = digits(
        rng, rng.choice([n for n in (1, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 6, 7) if n >= fewest])
    )
    if len(text) > 3 and rng.random() < 0.3:
        text = text[:-3] + rng.choice("...,") + text[-3:]
    if rng.random() < 0.05 * (fewest + 1):
        text += rng.choice((".", ".", ",", "-", "-", ".-", ",-"))
    elif rng.random() < 0.02:
        text = f"-{text}-"
    return text


def short(rng: Random) -> str:
    """A short number, as most cells of a table hold."""
    whole = digits(rng, rng.choice((1, 2, 2, 2, 3)))
    return whole + rng.choice(".,") + digits(rng, 1) if rng.random() < 0.4 else whole


def measurement(rng: Random) -> str:
    whole = digits(rng, rng.choice((1, 2, 2, 2, 3)))
    return whole + rng.choice((".", ".", ",", ",", "")) + digits(rng, rng.choice((1, 1, 1, 2)))


def date(rng: Random) -> str:
    day, month = (f"{rng.randint(1, most):0{rng.randint(1, 2)}}" for most in (31, 12))
    year = str(rng.randint(1930, 2060))[rng.choice((0, 2)) :]
    parts = rng.choice([(day, month, year)] * 4 + [(month, day, year), (year, month, day)])
    return rng.choice("////.--").join(parts)


def with_sign(rng: Random) -> str:
    """A mark out of so many, a time, a percentage or a sum."""
    first, second = (digits(rng, rng.choice((1, 2, 2))) for _ in range(2))
    time = f"{rng.randint(0, 24):0{rng.randint(1, 2)}}:{rng.randint(0, 59):02}"
    out_of = f"{rng.choice((first, short(rng)))}/{rng.choice((second, '10', '20', '100'))}"
    signed = (f"+{short(rng)}", f"{first}+{second}", f"{first}-{second}", f"{short(rng)}%")
    return rng.choice((time, time, out_of, out_of, *signed))


def qualified(rng: Random) -> str:
    """A number in brackets, a limit, a price or a temperature."""
    number = rng.choice((short(rng), short(rng), digits(rng, rng.randint(1, 4))))
    price = digits(rng, rng.randint(1, 3)) + rng.choice(("", "." + digits(rng, 2)))
    forms = {
        f"({number})": 9,
        f"({price})": 2,
        f"<{number}": 2.5,
        f">{number}": 3,
        CURRENCY + price: 5,
        price + CURRENCY: 1.2,
        rng.choice(("", "", "", "-")) + short(rng) + DEGREE: 3.5,
    }
    return rng.choices(list(forms), list(forms.values()))[0]


def long_run(rng: Random) -> str:
    """Many digits, with a few separators among them."""
    groups = [digits(rng, rng.randint(1, 5)) for _ in range(3)]
    return "".join(group + rng.choice([*"...,,,//-:", *[""] * 9]) for group in groups) + digits(
        rng, 1
    )


def foreign_word(rng: Random) -> str:
    """Random letters of one script. The Arabic ones are the joined forms."""
    scripts = [(0xFE8D, 0xFEF4)] * 4 + [(0x5D0, 0x5EA), (0x3B1, 0x3C9), (0x430, 0x44F)]
    first, last = rng.choice(scripts)
    return "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(2, 6)))


def anything(rng: Random) -> str:
    text = rng.choices((amount, short, decimal, with_sign, date), (40, 20, 12, 15, 13))[0](rng)
    if rng.random() < 0.025:
        place = rng.choice((0, len(text), len(text), rng.randint(0, len(text))))
        text = text[:place] + OTHER + text[place:]
    return text


def word(rng: Random) -> str:
    if rng.random() < 0.25:
        text = "".join(rng.choices(_LETTERS, k=rng.randint(2, 6)))
    else:
        text = rng.choice(_WORDS.split())
    return rng.choice((text, text, text.upper(), text.title()))
