"""A courier's warehouse of any size, with no declared keys and twelve planted findings."""

import duckdb

DAYS = 325
ROUTES = 400

# Every draw is a hash of the row and a stream's number, so a size always gives the same data.
MACROS = f"""
CREATE TEMP MACRO uniform(i, stream) AS
    ((hash(i::BIGINT * 128 + stream) >> 11::UBIGINT)::DOUBLE + 0.5) / 2 ** 53;
CREATE TEMP MACRO normal(i, stream) AS
    sqrt(-2 * ln(uniform(i, stream))) * cos(2 * pi() * uniform(i, stream + 64));
CREATE TEMP MACRO skewed(i, stream, spread) AS exp(spread * normal(i, stream) - spread ** 2 / 2);
CREATE TEMP MACRO one_of(options, i, stream) AS
    options[1 + floor(uniform(i, stream) ** 1.2 * len(options))::INT];
CREATE TEMP MACRO times(factor, holds) AS CASE WHEN holds THEN factor ELSE 1 END;
CREATE TEMP TABLE days AS
    SELECT d, exp(0.07 * normal(d, 50) + 0.03 * normal(d + 1, 50)) AS mood,
        mood * times(0.75, d % 7 >= 5) AS traffic
    FROM range({DAYS}) AS t(d);
"""

SENDERS = """
CREATE TABLE senders AS
SELECT i + 1 AS sender_id, 'sender' || i || '@example.com' AS email,
    DATE '2024-03-04' - (1 + 400 * uniform(i, 30))::INT AS registered_on,
    one_of(['North', 'South', 'East', 'West', 'Coast', 'Islands'], i, 31) AS district,
    one_of(['retail', 'pharma', 'parts', 'print', 'food'], i, 32) AS trade,
    one_of(['casual', 'monthly', 'yearly', 'framework'], i, 33) AS contract,
    one_of(['1-9', '10-49', '50-249', '250-999', '1000+'], i, 34) AS staff,
    CASE WHEN district = 'Coast' AND uniform(i, 35) < 0.6 THEN 'harbour'
        ELSE one_of(['harbour', 'centre', 'ring', 'airport', 'park'], i, 36) END AS sales_office
FROM range($senders) AS t(i)
"""

ROUTES_TABLE = f"""
CREATE TABLE routes AS
SELECT i + 1 AS route_id,
    one_of(['city', 'suburb', 'rural', 'motorway', 'mountain', 'ferry'], i, 40) AS terrain,
    one_of(['Ash', 'Beck', 'Crag', 'Dale', 'Edge', 'Fell', 'Glen'], i, 41) AS haulier
FROM range({ROUTES}) AS t(i)
"""

# Rows are thinned out by their day, their sender and their service, so twice as many are drawn.
PARCELS = f"""
CREATE TEMP TABLE kept AS
WITH drawn AS (
    SELECT i, floor(uniform(i, 0) * {DAYS})::INT AS d,
        1 + floor(uniform(i, 1) ** 1.8 * $senders)::BIGINT AS sender_id,
        1 + floor(uniform(i, 2) * {ROUTES})::BIGINT AS route_id,
        one_of(['web', 'app', 'counter', 'api'], i, 3) AS booked_by,
        one_of(['card', 'account', 'cash', 'voucher', 'debit'], i, 4) AS settled_by,
        one_of(['van', 'bike', 'lorry', 'car', 'scooter'], i, 5) AS vehicle,
        one_of([3, 5, 8, 13, 17, 24], i, 6) AS depot_no,
        one_of(['basic', 'next_day', 'same_day', 'evening', 'weekend', 'pallet'], i, 7) AS service,
        one_of(['door', 'locker', 'shop', 'neighbour'], i, 8) AS drop_off,
        one_of(['carton', 'sack', 'crate', 'roll'], i, 9) AS wrapping,
        floor(uniform(i, 10) * 101)::BIGINT AS load_pct,
        1 + floor(uniform(i, 11) * 5)::BIGINT AS quantity,
        round(12 * skewed(i, 12, 0.7), 2) AS unit_price
    FROM range($rows * 2) AS t(i)
)
SELECT i + 1 AS parcel_id, sender_id, route_id,
    TIMESTAMP '2024-03-04' + to_seconds(floor((d + uniform(i, 13)) * 86400)) AS collected_at,
    collected_at + to_seconds(floor(9000 * skewed(i, 14, 0.6) * times(1.5, drop_off = 'shop')))
        AS delivered_at,
    booked_by, settled_by, vehicle, depot_no, service, drop_off, wrapping, load_pct,
    quantity, unit_price, round(quantity * unit_price, 2) AS line_total,
    CASE WHEN uniform(i, 15) > 0.02 * times(15, d >= 230)
        THEN round(40 + 7 * normal(i, 16), 1) END AS girth_cm,
    uniform(i, 17) < 0.08 * mood * times(1.6, wrapping = 'sack') AS is_damaged,
    (uniform(i, 18) < 0.08 * times(2, district = 'Coast') * skewed(sender_id, 51, 0.7))::INT
        AS is_disputed,
    if(uniform(i, 19) < 0.06 * times(2.5, vehicle = 'bike' AND depot_no = 8), 'yes', 'no')
        AS was_late,
    if(uniform(i, 20) < 0.05 * mood * times(2.2, settled_by = 'debit' AND d >= 140), 'Y', 'N')
        AS payment_failed,
    uniform(i, 21) < 0.1 * times(1.7, load_pct > 70) AS had_complaint,
    uniform(i, 22) < 0.12 * skewed(sender_id, 52, 0.9) AS is_insured,
    round(30 * mood * skewed(i, 23, 0.9) * times(1.35, terrain = 'mountain'), 2) AS fuel_cost,
    round(10 * mood * skewed(i, 24, 0.9) * times(1.8, d BETWEEN 180 AND 186), 2) AS sorting_cost,
    round(20 * skewed(i, 25, 0.9) * (1 + 0.4 * d / {DAYS}), 2) AS toll_cost,
    round(50 * skewed(i, 26, 0.9) * skewed(sender_id, 53, 0.8), 2) AS customs_fee
FROM drawn JOIN days USING (d) JOIN senders USING (sender_id) JOIN routes USING (route_id)
WHERE uniform(i, 27) < 0.8 * traffic * times(0.5, trade = 'print')
    * times(0.55, service = 'evening' AND d >= 110)
"""

# A LIMIT of millions would take minutes.
FIRST_PARCELS = """
CREATE TABLE parcels AS FROM kept
WHERE parcel_id <= (SELECT list_sort(list(parcel_id))[$rows] FROM kept) ORDER BY parcel_id
"""


def write_courier(path, rows):
    with duckdb.connect(path) as connection:
        _add_courier(connection, rows)
    return path


def _add_courier(connection, rows):
    senders = max(rows // 25, 500)
    connection.execute("SET enable_progress_bar = false")
    connection.execute(MACROS)
    connection.execute(SENDERS, {"senders": senders})
    connection.execute(ROUTES_TABLE)
    connection.execute(PARCELS, {"senders": senders, "rows": rows})
    connection.execute(FIRST_PARCELS, {"rows": rows})


def write_crowded(path, rows, tables):
    """The courier's three tables among many smaller ones, whose names all sort before theirs."""
    with duckdb.connect(path) as connection:
        connection.begin()
        _add_courier(connection, rows)
        for number in range(tables - 3):
            timed = f"DATE '2024-03-04' + (i * 37 % {DAYS})::INT AS logged_on," * (number % 2)
            connection.execute(
                f"""
                CREATE TABLE extract_{number} AS
                SELECT i AS id, {timed} one_of(['a', 'b', 'c'], i + {number}000, 1) AS kind,
                    round(skewed(i + {number}000, 2, 0.5), 2) AS reading
                FROM range({50 + number % 10 * 100}) AS t(i)
                """
            )
        connection.commit()
    return path
