"""Times as people read and write them."""


def clock(seconds: float) -> str:
    """Return whole minutes and seconds, with hours if there are any.

    >>> clock(75.9), clock(3675)
    ('1:15', '1:01:15')
    """
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def seconds_of(time: str) -> float:
    """Return the seconds in a clock time or a number, with a decimal point or comma.

    >>> seconds_of("01:02:03,5"), seconds_of("7")
    (3723.5, 7.0)
    """
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.replace(",", ".").split(":"))))
