"""The ways people spell numbers, dates and truth, as DuckDB expressions over the text `v`.

Each gives NULL for a value that is not spelled its way.
"""

from decisionbox_providers.warehouse.files.sql import text

# In a column of text, "NA" and "None" may be real answers; these never are.
NEVER_A_VALUE = r"(v IN ('NULL', 'null', '\N', '#N/A'))"
NOT_A_FIGURE = (
    r"(lower(v) IN ('na', 'n/a', 'n.a.', 'nan', 'nat', 'null', 'none', 'nil', '-', '--', '–', '—',"
    r" '?', '.', '\n', 'inf', '-inf', 'infinity', '-infinity', '0000-00-00', '0000-00-00 00:00:00')"
    r" OR (v[1] = '#' AND regexp_full_match(v, '#(N/A|NV|[A-Z/0]+[!?])')))"
)
# Leading zeros, phone numbers, and more digits than a number can keep.
IS_CODE = r"regexp_full_match(v, '0\d+|\+\d{7,}|\d{19,}')"

_UNIT = r"[A-Z]{0,2}[$€£¥₹]|%| [A-Za-z]{1,7}$|^(?:USD|EUR|GBP|CHF) "
UNIT = f"trim(regexp_extract(v, {text(_UNIT)}))"


def _written_number(point: str, thousands: str) -> str:
    plain = "translate(v, '−０１２３４５６７８９．，', '-0123456789.,')"  # noqa: RUF001
    bare = f"trim(regexp_replace({plain}, {text(_UNIT)}, ''))"
    signed = rf"regexp_replace({bare}, '^\((.*)\)$|^(.*)-$', '-\1\2')"
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+|[1-9]\d?(,\d\d)+[{thousands}]\d{{3}})"
    pattern = rf"[-+]? ?({whole}([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?"
    dropped = text(f"{point}{thousands} '’")
    digits = f"translate(regexp_extract({signed}, {text(f'^{pattern}$')}), {dropped}, '.')"
    # Most cells take the short way.
    return (
        rf"CASE WHEN regexp_full_match(v, '-?\d+([{point}]\d+)?') "
        f"THEN TRY_CAST(replace(v, ',', '.') AS DOUBLE) ELSE TRY_CAST({digits} AS DOUBLE) END"
    )


def _written_date(guard: str, normalised: str, dates: list[str]) -> str:
    times = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f"]
    formats = ", ".join(text(date + time) for time in times for date in dates)
    read = f"try_strptime({normalised}, [{formats}])"
    return f"CASE WHEN regexp_matches(v, {text(guard)}) THEN {read} END"


def _numeric_date(order: str) -> str:
    # With points, 1.2.10 is more likely a version.
    guard = r"^(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d)($|[ ,])"
    slashed = r"regexp_replace(v, '^(\d+)[-/.](\d+)[-/.](\d+),?', '\1/\2/\3')"
    return _written_date(guard, slashed, [f"{order}/%y", f"{order}/%Y"])


_YEAR_FIRST = r"""CASE WHEN regexp_matches(v, '^\d{4}[-/.]\d\d?[-/.]\d\d?($|[ T]\d)') THEN
    CASE WHEN regexp_full_match(v, '[\d-]{10}([ T][\d:.]+)?') THEN TRY_CAST(v AS TIMESTAMP)
    ELSE TRY_CAST(regexp_replace(regexp_replace(regexp_replace(v,
        '^(\d+)[/.](\d+)[/.]', '\1-\2-'), '([ T]\d\d:\d\d)([Z+-])', '\1:00\2'), ' ([+-]\d)', '\1')
        AS TIMESTAMPTZ)::TIMESTAMP END END"""
_MONTH_NAMED = _written_date(
    r"^(\d\d?[-. ]+[A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?)[-., ]+(\d\d|\d{4})($|[ ,])",
    r"regexp_replace(v, '^(\w+)[-. ]+(\w+)[-., ]+(\d+),?', '\1 \2 \3')",
    [f"{day} {year}" for day in ("%d %b", "%b %d", "%d %B", "%B %d") for year in ("%y", "%Y")],
)

SPELLINGS = {
    "boolean": "CASE lower(v) WHEN 'true' THEN true WHEN 'false' THEN false END",
    "point": _written_number(".", ","),
    "comma": _written_number(",", "."),
    "dmy": f"coalesce({_YEAR_FIRST}, {_numeric_date('%d/%m')}, {_MONTH_NAMED})",
    "mdy": f"coalesce({_YEAR_FIRST}, {_numeric_date('%m/%d')}, {_MONTH_NAMED})",
}

# Numbers that stand for a time, in a column named like one: lowest, highest, meaning, and how
# to read the number `x`.
COUNTED_TIMES = [
    (25_569, 73_051, "spreadsheet dates", "TIMESTAMP '1899-12-30' + to_seconds(round(x * 86400))"),
    (19_000_101, 21_001_231, "dates", "try_strptime(x::BIGINT::VARCHAR, '%Y%m%d')"),
    (6e8, 4e9, "seconds since 1970", "make_timestamp((x * 1e6)::BIGINT)"),
    (6e11, 4e12, "milliseconds since 1970", "make_timestamp((x * 1e3)::BIGINT)"),
]
