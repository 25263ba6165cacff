"""Times as people read and write them."""


def clock(seconds: float) -> str:
    """Return whole minutes and seconds, with hours if there are any.

    >>> clock(75.9), clock(3675)
    ('1:15', '1:01:15')
    """
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def seconds_of(time: str) -> float:
    """Return the seconds in a clock time or a number, with a decimal point or comma.

    >>> seconds_of("01:02:03,5"), seconds_of("7")
    (3723.5, 7.0)
    """
    *larger, seconds = time.replace(",", ".").split(":")
    # A fourth part would be video frames, at a rate that is not known.
    if len(larger) > 2 or (larger and "-" in time):
        raise ValueError(f"{time} is not a time")
    minutes = 0.0
    for part in larger:
        minutes = 60 * minutes + float(part)
    return 60 * minutes + float(seconds)
