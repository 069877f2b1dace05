"""What names hint at. Types and values decide; a hint only breaks a tie or sets a priority."""

import re
from collections.abc import Sequence
from itertools import pairwise

import inflection

from decisionbox_dagster.model import words as spelling


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID = _set(
    "id key no nr num number code uuid guid sku upc ean ref nummer codigo numero zip postcode"
)
AUDIT = _set("sys updated modified loaded synced ingested inserted etl dbt fivetran geandert")
NOT_AN_EVENT = _set("birth birthday dob born due expiry expires expiration valid geburtsdatum")
STATUS = _set("status state outcome result resolution estado estatus statut etat stato zustand")
OF_A_PERSON = _set("marital civil family employment housing residence education familienstand")
TARGET = _set("y target label class outcome response ziel objetivo cible")
QUANTITY = _set("quantity qty units items count menge anzahl cantidad quantite quantita aantal")
PRICE = _set("price preis precio prix prezzo preco prijs")
REVENUE = _set(
    "revenue sales amount total turnover gmv spend umsatz betrag importe ventas ingresos montant "
    "importo omzet bedrag valor"
)
DISCOUNT = _set("discount disc rebate markdown rabatt descuento remise sconto korting desconto")
COST = _set("cost costs fee fees charge charges tax paid payment kosten costo coste cout")
MEASURED = _set("rating score stars age days minutes hours seconds duration times pct percent")
PERCENT = _set("pct percent percentage prozent porcentaje pourcentage")
SIGNED = _set("profit margin balance delta change diff net growth offset lat lon lng idx")
PERIOD = _set("year month week weekday quarter hour jahr monat woche ano mes semana annee mois")
PERSON = _set(
    "customer client user member player household account subscriber patient buyer visitor "
    "student guest kunde kunden cliente usuario utilisateur utente klant"
)
PERSONAL = _set(
    "email mail phone mobile telephone firstname lastname surname fullname username address "
    "street ssn iban passport ip birth birthday birthdate dob password token vorname nachname "
    "telefon adresse telefono direccion apellido"
)
PROSE = _set("description comment comments note notes message body text subject beschreibung")
SCRATCH = _set("tmp temp bak backup old copy test stg staging scratch archive")
UNDER_WAY = _set(
    "pending open new progress submitted processing waiting hold draft offen pendiente"
)
SESSION = _set("session visit cart journey application case sitzung sesion")
ENDED = _set("closed resolved completed finished shipped delivered approved processed settled")
END = _set("end ends ended until to stop expires expiry ende bis fin hasta")
OUTLET = _set("store shop branch outlet site location restaurant clinic gym filiale tienda magasin")
OFFER = _set(
    "campaign campaigns promotion promotions promo promos offer offers mailing mailings mailer "
    "mailers email emails newsletter newsletters sends notifications exposures trials featured "
    "kampagne kampagnen aktionen campana campanas campagne campagnes"
)
RESPONSE = _set("redemptions responses clicks opens returns refunds reviews complaints views")
EXPERIMENT = _set("experiment variant variante arm treatment treated ab abtest test")
CONTROL = frozenset({"control", "ctrl", "control group", "holdout", "kontrolle", "controle"})
FIRST_ARM = _set("a 0 false off baseline original")
MARGIN = _set("margin profit marge gewinn margen beneficio")
GOODS_COST = _set("cost costs cogs kosten costo coste cout")
YES = _set("true t yes y 1 ja j si oui sim tak da")
NOTHING = _set("none no not unknown other na n null nonexistent unspecified 0 false")

_RANGE = re.compile(r"(\D{0,10}?)(\d[\d,]*)\s?k?\s?(?:(?:-|–|to)\s?\D?(\d[\d,]*))?(\D{0,12})", re.I)


def words(name: object) -> tuple[str, ...]:
    """`CustomerID` and `customer_id` both give customer, id."""
    return spelling.words(str(name))


def hints(name: object, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def names_an_id(name: str) -> bool:
    parts = words(name)
    # "No of items" and "num_orders" are counts.
    parts = parts[:-1] if len(parts) > 1 and parts[-1].isdigit() else parts
    return bool(parts) and (parts[-1] in ID or parts[0] in ("id", "cod", "codigo"))


def is_yes(value: object) -> bool:
    return " ".join(words(value)) in YES or value == 1


def in_order(values: Sequence[object]) -> list[int] | None:
    """Their places from lowest to highest, if they are ranges that leave no gap, like "25-34"."""
    found = [_RANGE.fullmatch(value) if isinstance(value, str) else None for value in values]
    ends = [[int(end.replace(",", "")) for end in m.group(2, 3) if end] for m in found if m]
    if len(ends) < len(values) or sum(len(pair) == 1 for pair in ends) > 2:
        return None
    # "Under 15" comes before "15-24".
    order = sorted(range(len(ends)), key=lambda place: ends[place])
    joined = all(0 <= ends[b][0] - ends[a][-1] <= 1 for a, b in pairwise(order))
    return order if joined else None


def is_nothing(value: object) -> bool:
    return " ".join(words(value)) in NOTHING


def is_offer(table: str) -> bool:
    """`emails` is, and `email_clicks` is not."""
    return hints(table, OFFER) and not hints(table, RESPONSE)


def names_an_outlet(name: str) -> bool:
    """`store_id` does, and `store_type` does not."""
    parts = [part for part in words(name) if part not in ID and part != "name"]
    return bool(parts) and parts[-1] in OUTLET


def readable(name: str) -> str:
    """For a sentence. Letters stay as the user wrote them, but for their case."""
    return " ".join(inflection.underscore(name).replace("_", " ").split()) or name


def rows_of(table: str) -> str:
    """What a table's rows are called."""
    if any(letter.isdigit() for letter in table):
        return "rows"
    name = re.sub(r"^(fct|fact|dim|tbl|raw) ", "", readable(table))
    return name if name.endswith("s") else f"{name} rows"


def things_of(column: str) -> str:
    """What the values of a key stand for: `CustomerID` gives customers."""
    parts = [part for part in readable(column).split() if part not in ID]
    if not names_an_id(column) or not parts:
        return f"{readable(column)} values"
    # A stock code is no stock.
    return inflection.pluralize(
        readable(column) if words(column)[-1] == "code" else " ".join(parts)
    )


def periods_of(column: str) -> str:
    """`week_no` gives weeks."""
    return next((inflection.pluralize(w) for w in words(column) if w in PERIOD), "periods")


def one_of(things: str) -> str:
    return inflection.singularize(things)
