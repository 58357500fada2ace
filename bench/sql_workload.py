"""The tables and queries of the SQL benchmark. Each query gives one whole number, on which the engines must agree."""

from typing import NamedTuple


class Statement(NamedTuple):
    databricks: str
    duckdb: str


def _in_both(text: str, **forms: tuple[str, str]) -> Statement:
    """`forms` has the Databricks and the DuckDB way to write each {placeholder}."""
    return Statement(*(text.format_map({name: form[side] for name, form in forms.items()}) for side in (0, 1)))


def tables(rows: int) -> list[Statement]:
    return [
        _in_both(
            """CREATE TABLE sales AS SELECT id, CAST(id * 7919 % 100000 AS INT) AS customer_id,
                 concat('product-', id * 31 % 1000) AS product,
                 concat('Order ', id * 13, ' via shop ', id % 97) AS note,
                 CAST(id % 9 + 1 AS INT) AS quantity, CAST(id * 37 % 10000 * 0.01 AS DECIMAL(10, 2)) AS price,
                 CAST(id % 1024 AS DOUBLE) AS weight, {time} AS sold_at
               FROM {ids}""",
            time=("timestamp_seconds(1600000000 + id * 11)", "make_timestamp((1600000000 + id * 11) * 1000000)"),
            ids=(f"range({rows})", f"range({rows}) AS t(id)"),
        ),
        _in_both(
            """CREATE TABLE customers AS SELECT CAST(id AS INT) AS customer_id, concat('m', id % 40) AS market
               FROM {ids}""",
            ids=("range(100000)", "range(100000) AS t(id)"),
        ),
    ]


def _largest(query: str, **forms: tuple[str, str]) -> Statement:
    return _in_both(f"SELECT CAST(floor(max(n)) AS BIGINT) AS n FROM ({query}) AS q", **forms)


QUERIES = {
    "join": _largest("SELECT sum(quantity) AS n FROM sales JOIN customers USING (customer_id) GROUP BY market"),
    "semi join": _largest(
        """SELECT count(*) AS n FROM sales
           WHERE price > 50 AND customer_id IN (SELECT customer_id FROM customers WHERE market = 'm3')"""
    ),
    "decimal sums": _largest("SELECT sum(price * quantity) + avg(weight) AS n FROM sales GROUP BY product"),
    "distinct": _largest("SELECT count(DISTINCT customer_id) AS n FROM sales GROUP BY quantity"),
    "latest row": _largest(
        """SELECT sum(price) AS n FROM (
             SELECT price, row_number() OVER (PARTITION BY customer_id ORDER BY sold_at DESC) AS place FROM sales) AS s
           WHERE place = 1"""
    ),
    "running sum": _largest("SELECT sum(quantity) OVER (PARTITION BY customer_id ORDER BY id) AS n FROM sales"),
    "string functions": _largest(
        "SELECT sum(length(concat(upper(product), '/', trim(substr(note, 7, 9))))) AS n FROM sales"
    ),
    "patterns": _largest(
        "SELECT count(*) AS n FROM sales WHERE note LIKE '%7 via%' GROUP BY regexp_extract(note, 'shop ([0-9]+)', 1)"
    ),
    "months": _largest(
        "SELECT sum(quantity) AS n FROM sales WHERE year(sold_at) > 2019 GROUP BY date_trunc('month', sold_at)"
    ),
    "days": _largest(
        "SELECT sum({age}) AS n FROM sales GROUP BY {month}",
        age=("datediff(DATE '2030-01-01', to_date(sold_at))", "DATE '2030-01-01' - CAST(sold_at AS DATE)"),
        month=("date_format(sold_at, 'yyyy-MM')", "strftime(sold_at, '%Y-%m')"),
    ),
}
