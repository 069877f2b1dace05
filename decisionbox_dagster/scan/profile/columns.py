"""What a sample shows of one column, and the role that it plays."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from decisionbox_dagster.model.schema import ColumnProfile, Role
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.reading import encode, floats, scalar
from decisionbox_dagster.scan.stats.sums import Floats
from decisionbox_providers.warehouse.base import Column, ColumnType

NUMBERS = (ColumnType.INTEGER, ColumnType.NUMBER)
TIMES = (ColumnType.DATE, ColumnType.TIMESTAMP)
FEW_VALUES = 60
FEW_CODES = 12
NEARLY_UNIQUE = 0.95
# Beyond these sizes, sums of squares leave a float's range.
MEASURABLE = (1e-60, 1e60)
_EMAIL_OR_PHONE = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\+\d[\d ()-]{7,}")
_PLACEHOLDER = re.compile(r"-1|-9+|99+")


@dataclass(eq=False)
class Sampled:
    """A column's values in the sample, beside the profile that is being made of them."""

    profile: ColumnProfile
    values: pa.ChunkedArray

    def __post_init__(self) -> None:
        self.codes, self.levels = encode(self.values)
        self.counts = np.bincount(self.codes, minlength=len(self.levels) + 1)[:-1]
        self.known = int(self.counts.sum())

    @cached_property
    def numbers(self) -> Floats:
        return floats(self.values)

    @cached_property
    def texts(self) -> list[str]:
        """A few hundred of the distinct values."""
        step = len(self.levels) // 200 + 1
        return [str(level) for level in self.levels[::step].to_pylist()]

    @property
    def nearly_unique(self) -> bool:
        return len(self.levels) >= NEARLY_UNIQUE * len(self.codes)


def describe(column: Column, values: pa.ChunkedArray) -> Sampled:
    profile = ColumnProfile(name=column.name, type=column.type, native_type=column.native_type)
    sampled = Sampled(profile, values)
    profile.null_share = 1 - sampled.known / len(values)
    profile.distinct = len(sampled.levels)
    profile.unique = 0 < profile.distinct == sampled.known
    profile.personal = _is_personal(sampled)
    if column.type in NUMBERS:
        _describe_numbers(sampled)
    if column.type not in TIMES and not profile.personal and not profile.not_finite:
        commonest = np.argsort(-sampled.counts, kind="stable")[:FEW_CODES]
        common = (scalar(value) for value in sampled.levels.take(commonest).to_pylist())
        profile.common = [value for value in common if len(str(value)) <= 80]
    if column.type == ColumnType.TEXT and profile.distinct and not profile.personal:
        profile.low, profile.high = (str(sampled.levels[end].as_py())[:80] for end in (0, -1))
    return sampled


def _is_personal(sampled: Sampled) -> bool:
    profile = sampled.profile
    parts = words.words(profile.name)
    named = words.hints(profile.name, words.PERSONAL) and profile.distinct > 2
    of_person = words.hints(profile.name, words.PERSON | {"first", "last", "full", "contact"})
    if (named and profile.distinct * 20 > sampled.known) or ("name" in parts and of_person):
        return True
    if profile.type != ColumnType.TEXT:
        return False
    matches = sum(bool(_EMAIL_OR_PHONE.fullmatch(text)) for text in sampled.texts)
    return matches * 2 > len(sampled.texts) or (named and profile.distinct > FEW_CODES)


def _describe_numbers(sampled: Sampled) -> None:
    profile = sampled.profile
    finite = sampled.numbers[~np.isnan(sampled.numbers)]
    profile.not_finite = len(finite) < sampled.known
    profile.null_share = 1 - len(finite) / len(sampled.numbers)
    if not len(finite):
        return
    low, high = float(finite.min()), float(finite.max())
    if (low or high) and not MEASURABLE[0] < max(-low, high) < MEASURABLE[1]:
        profile.distinct = 0
        return
    profile.low, profile.high = scalar(low), scalar(high)
    profile.whole = bool((finite == np.round(finite)).all())
    for extreme in (high, low):
        others = finite[finite != extreme]
        used = len(finite) - len(others) >= max(5, len(finite) / 200)
        if used and profile.distinct > 3 and _PLACEHOLDER.fullmatch(str(scalar(extreme))):
            apart = others.min() >= 0 if extreme < 0 else np.abs(others).max() < extreme / 2
            profile.placeholder = scalar(extreme) if apart else profile.placeholder


def role_of(sampled: Sampled, table: list[Sampled]) -> Role:
    """Its relations must be known by now."""
    profile, first = sampled.profile, sampled is table[0]
    if profile.distinct <= 1:
        return "ignored"
    if profile.type in TIMES:
        return "personal" if profile.personal else "time"
    if profile.personal and (profile.distinct > FEW_VALUES or sampled.nearly_unique):
        return "personal"
    if sampled.nearly_unique and _can_be_key(sampled, first):
        return "key"
    if words.names_an_id(profile.name) and _repeats_whole_rows(sampled, table):
        return "key"
    if profile.distinct == 2:
        return "flag"
    return _number_role(sampled) if profile.type in NUMBERS else _text_role(sampled)


def _repeats_whole_rows(sampled: Sampled, table: list[Sampled]) -> bool:
    """A key whose rows were loaded twice. The lines of one order would differ in something."""
    if len(table) < 3 or not FEW_VALUES < len(sampled.levels) >= len(sampled.codes) / 3:
        return False
    one_row = np.zeros(len(sampled.levels) + 1, np.intp)
    one_row[sampled.codes] = np.arange(len(sampled.codes))
    return all((other.codes == other.codes[one_row[sampled.codes]]).all() for other in table)


def _is_code(sampled: Sampled) -> bool:
    coded = (" " not in text and any(map(str.isdigit, text)) for text in sampled.texts)
    return sum(coded) > 0.8 * len(sampled.texts)


def _can_be_key(sampled: Sampled, first: bool) -> bool:
    profile = sampled.profile
    named = words.names_an_id(profile.name)
    if profile.type == ColumnType.TEXT:
        return named or _is_code(sampled) or (first and profile.unique)
    if not profile.whole or (not named and _names_an_amount(profile.name)):
        return False
    dense = np.nanmax(sampled.numbers) - np.nanmin(sampled.numbers) < 2 * profile.distinct
    return named or bool(dense) or (profile.unique and (first or profile.distinct >= 2000))


def _names_an_amount(name: str) -> bool:
    kinds = words.QUANTITY | words.PRICE | words.REVENUE | words.COST | words.DISCOUNT
    return words.hints(name, kinds | words.MEASURED)


def _text_role(sampled: Sampled) -> Role:
    profile = sampled.profile
    spaces = np.mean([text.count(" ") for text in sampled.texts])
    if words.hints(profile.name, words.PROSE) or spaces >= 4:
        return "text"
    if profile.distinct <= FEW_VALUES:
        return "category"
    if words.names_an_id(profile.name) or _is_code(sampled):
        return "reference"
    return "category" if sampled.known >= 10 * profile.distinct else "text"


def _number_role(sampled: Sampled) -> Role:
    profile = sampled.profile
    if not profile.whole:
        return "amount"
    if words.names_an_id(profile.name):
        return "reference" if profile.distinct > FEW_VALUES else "category"
    if _names_an_amount(profile.name) or profile.tied or profile.placeholder is not None:
        return "amount"
    if profile.distinct > FEW_VALUES:
        return "reference" if profile.fixes else "amount"
    if words.hints(profile.name, words.PERIOD):
        return "category"
    # Counts start near zero and thin out; codes do neither.
    thins_out = (
        np.diff(sampled.counts[1:]) <= 0
    ).all() and sampled.counts.max() > 5 * sampled.counts[-1]
    counted = profile.low in (0, 1) and profile.distinct > 3 and thins_out
    return "amount" if counted or profile.distinct > FEW_CODES else "category"
