"""What names hint at. Types and values decide; a hint only breaks a tie or sets a priority."""

import re
import unicodedata
from functools import lru_cache

import inflection


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID = _set(
    "id key no nr num number code uuid guid sku upc ean ref nummer codigo numero zip postcode"
)
AUDIT = _set("sys updated modified loaded synced ingested inserted etl dbt fivetran geandert")
NOT_AN_EVENT = _set("birth birthday dob born due expiry expires expiration valid geburtsdatum")
STATUS = _set("status state outcome result resolution estado estatus statut etat stato zustand")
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
YES = _set("true t yes y 1 1.0 ja j si oui sim tak da")
NOTHING = _set("none no not unknown other na n null nonexistent unspecified 0 false")


@lru_cache(maxsize=50_000)
def words(name: object) -> tuple[str, ...]:
    """`CustomerID` and `customer_id` both give customer, id. Accents are dropped."""
    plain = unicodedata.normalize("NFKD", inflection.underscore(str(name)))
    return tuple(re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c))))


def hints(name: object, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def names_an_id(name: str) -> bool:
    parts = words(name)
    # "No of items" and "num_orders" are counts.
    return bool(parts) and (parts[-1] in ID or parts[0] in ("id", "cod", "codigo"))


def is_yes(value: object) -> bool:
    return " ".join(words(value)) in YES or value == 1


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
    return inflection.pluralize(" ".join(parts))


def one_of(things: str) -> str:
    return inflection.singularize(things)
