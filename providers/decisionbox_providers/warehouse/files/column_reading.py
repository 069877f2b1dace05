"""Gives each column of text a type, judged on all its values."""

import re
from dataclasses import dataclass, field

import duckdb

from decisionbox_providers.warehouse.files import spellings
from decisionbox_providers.warehouse.files.sheets import Unreadable
from decisionbox_providers.warehouse.files.spellings import NOT_A_FIGURE, SPELLINGS

# The share of a column's values that may be stray words, and are then read as missing.
MAX_STRAY = 0.05
_SAMPLE = 300
_RIVALS = {"point": "comma", "comma": "point", "dmy": "mdy", "mdy": "dmy"}
# What each spelling gives, and the test that its value `x` needs no fraction.
_KINDS = {
    "boolean": ("true or false", "true"),
    **dict.fromkeys(["point", "comma"], ("a number", "x = round(x)")),
    **dict.fromkeys(["dmy", "mdy"], ("a date", "x = x::DATE")),
}
_CHOICES = {
    "point": "could have a decimal point or a decimal comma. Add ?decimal=point or ?decimal=comma",
    "dmy": "could have its day or its month first. Add ?date_order=dmy or ?date_order=mdy",
}
_NAMED_LIKE_A_TIME = re.compile(
    r"(^|(?<!to)[ _])(date|datetime|timestamp|time|ts|at|on)$|^date([ _]|$)(?!key|id)", re.I
)


@dataclass
class Reading:
    """How one column of the staged table `cells` is read."""

    name: str
    cell: str
    spelling: str | None = None
    # A value that the rival spelling reads differently, when both fit equally well.
    doubt: str | None = None
    # Whether the values rule the rival out.
    decided: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def values(self) -> str:
        return f"(SELECT line, {self.cell} AS v FROM cells WHERE v NOT NULL AND NOT {NOT_A_FIGURE})"


def typed_columns(
    db: duckdb.DuckDBPyConnection, names: dict[str, str], chosen: set[str], decimal_point: bool
) -> tuple[list[str], list[str]]:
    """An expression for each cell column in `names`, and notes. `chosen` are the user's options."""
    readings = [_spelling(db, Reading(name, cell), chosen) for cell, name in names.items()]
    shown = {reading.spelling for reading in readings if reading.decided}
    for reading in readings:
        if reading.spelling and reading.doubt:
            known = shown & {reading.spelling, _RIVALS[reading.spelling]}
            if len(known) == 1:
                reading.spelling = known.pop()
            elif known or reading.spelling != "point" or not decimal_point:
                choice = _CHOICES[reading.spelling]
                raise Unreadable(f"in column {reading.name}, {reading.doubt} {choice} to the path")
    columns = [re.sub(r"\bv\b", each.cell, _expression(db, each)) for each in readings]
    return columns, [note for reading in readings for note in reading.notes]


def _spelling(db: duckdb.DuckDBPyConnection, reading: Reading, chosen: set[str]) -> Reading:
    sample = db.execute(f"SELECT v FROM {reading.values} LIMIT {_SAMPLE}").fetchall()
    spelling = _likely([value for (value,) in sample])
    if spelling is None:
        return reading
    rival = _RIVALS.get(spelling)
    if rival is None or chosen & {spelling, rival}:
        reading.spelling = rival if rival in chosen else spelling
        return reading
    # Only these values can tell the two apart.
    telling = "'[.,]'" if spelling == "point" else r"'^\d\d?[-/.]\d'"
    [(first, second, doubt)] = db.execute(f"""
        SELECT count(a), count(b), arg_min(printf('"%s" in row %d', v, line), line) FILTER (a <> b)
        FROM (SELECT *, {SPELLINGS[spelling]} AS a, {SPELLINGS[rival]} AS b
              FROM {reading.values} WHERE regexp_matches(v, {telling}))
    """).fetchall()
    reading.spelling = spelling if first >= second else rival
    reading.decided = first != second
    reading.doubt = None if reading.decided else doubt
    return reading


def _likely(sample: list[str]) -> str | None:
    """A quick guess from the first values, which all the values must then bear out."""
    shapes = {
        "boolean": r"(?i)true|false",
        "dmy": r"(\d{1,4}([-/.])\d\d?\2(\d\d?|\d{4})|\d\d?[-. ]+[A-Za-z]{3,9}[-., ]+\d+"
        r"|[A-Za-z]{3,9}\.? \d\d?,? \d+)([ T,].*)?",
        "point": r"[-+−($€£¥₹ ]*([A-Z]{1,2}\$|[A-Z]{3} )?[-.,]?\d[\d.,'’ ]*([eE][-+]?\d+)?"
        r"[-)%$€£ ]*( [A-Za-z]{1,7})?",
    }
    for spelling, shape in shapes.items():
        if sum(bool(re.fullmatch(shape, value)) for value in sample) * 2 > len(sample):
            return spelling
    return None


def _expression(db: duckdb.DuckDBPyConnection, reading: Reading) -> str:
    as_text = f"CASE WHEN NOT {spellings.NEVER_A_VALUE} THEN v END"
    if reading.spelling is None:
        return as_text
    read = SPELLINGS[reading.spelling]
    kind, whole = _KINDS[reading.spelling]
    is_number = kind == "a number"
    unit = f"CASE WHEN NOT regexp_full_match(v, '[-\\d.,]+') THEN nullif({spellings.UNIT}, '') END"
    [(count, strays, stray, coded, is_whole, low, high, is_code, units)] = db.execute(f"""
        SELECT count(*), count(*) FILTER (x IS NULL),
               arg_min(printf('"%s" in row %d', v[:40], line), line) FILTER (x IS NULL),
               bool_or(x IS NULL AND regexp_matches(v, '\\d')), bool_and({whole}), min(x), max(x),
               bool_or({spellings.IS_CODE if is_number else "false"}),
               list(DISTINCT unit) FILTER (unit NOT NULL AND x NOT NULL)
        FROM (SELECT *, {read} AS x, {unit if is_number else "NULL"} AS unit FROM {reading.values})
    """).fetchall()
    # Whole numbers beside the likes of C536379 or 3+ are labels.
    if is_code or strays == count or (is_number and is_whole and coded):
        return as_text
    if len(units or ()) > 1:
        mixed = " and ".join(sorted(units)[:2])
        reading.notes.append(f"Column {reading.name} mixes {mixed}, so it is read as text.")
        return as_text
    if strays > count * MAX_STRAY:
        reading.notes.append(f"Column {reading.name} is read as text: {stray} is not {kind}.")
        return as_text
    if strays:
        more = f", like {strays - 1:,} more" if strays > 1 else ""
        reading.notes.append(
            f"In column {reading.name}, {stray} is not {kind} and is read as missing{more}."
        )
    if not is_number:
        return f"({read})::DATE" if is_whole and kind == "a date" else read
    return _number(reading, read, is_whole, low, high)


def _number(reading: Reading, read: str, is_whole: bool, low: float, high: float) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", reading.name)
    for lowest, highest, meaning, time in spellings.COUNTED_TIMES:
        if lowest <= low <= high <= highest and _NAMED_LIKE_A_TIME.search(words):
            # A duration can be as large as a spreadsheet's date.
            if highest < 1e8 and words.lower().endswith(("_time", " time")):
                continue
            reading.notes.append(f"The numbers in column {reading.name} are read as {meaning}.")
            time = re.sub(r"\bx\b", lambda _: f"({read})", time)
            return f"({time})::DATE" if is_whole and highest < 1e8 else time
    if is_whole and max(-low, high) < 2**63:
        # A float would round the last digits of a long id.
        return f"CASE WHEN regexp_full_match(v, '-?\\d+') THEN v::BIGINT ELSE ({read})::BIGINT END"
    return read
