"""Numbers, as a reader wants them."""


def figure(value: float, unit: str = "amount") -> str:
    if unit == "share":
        return f"{_number(value * 100)}%"
    if unit == "days":
        return f"{_number(value)} {'day' if _number(value) == '1' else 'days'}"
    return _number(value)


def about(value: float) -> str:
    """Two significant digits: an estimate should not look exact."""
    return f"{float(f'{value:.2g}'):,.0f}" if abs(value) >= 1 else _number(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
