"""Small DataFrame programs. `recorded.json` has what Apache Spark gave for each; `record.py` writes it again."""

import contextlib
import datetime  # noqa: F401 - the cases use it.
import io
from decimal import Decimal  # noqa: F401

from pyspark.errors import PySparkException
from pyspark.sql import functions as F  # noqa: F401

PEOPLE = """
SELECT * FROM VALUES
  (1, 'Ana', 'NL', 10.50, 1.5D, DATE'2024-01-31'),
  (2, '太郎', 'JP', NULL, -0.25D, NULL),
  (3, 'O\\'Neil\\n:x', 'NL', 7.25, 1E10, DATE'1969-12-31'),
  (4, NULL, NULL, 0.00, NULL, DATE'2024-02-29')
AS t(id, name, market, amount, score, day)"""

SCALARS = """
SELECT true AS flag, 1Y AS tiny, 2S AS small, 9223372036854775807 AS big, CAST(0.1 AS FLOAT) AS single,
  CAST('NaN' AS DOUBLE) AS nan, 1E-4 AS little, 12345678901234567890123456789.012345678 AS wide, '' AS empty,
  X'00FF' AS bytes, TIMESTAMP'2024-01-31 09:30:00.120' AS at, TIMESTAMP_NTZ'2024-01-31 00:00:00' AS wall,
  NULL AS nothing"""

NESTED = """
SELECT array(1, NULL) AS list, map('a', array(1.5D)) AS lookup,
  named_struct('x y', 'a', 'inner', named_struct('n', CAST(NULL AS INT))) AS record"""

CASES = [
    "people.collect()",
    "people.dtypes",
    "people.count()",
    "people.first()",
    "people.filter('id > 9').collect()",
    "people.filter('id > 9').first()",
    "people.filter('id > 9').count()",
    "people.filter('id > 9').isEmpty(), people.isEmpty()",
    "people.filter(\"market = 'NL' OR id = 2 -- why\").filter('id > 1').select('id').collect()",
    'people.filter(people.name == "O\'Neil\\n:x").select(people.id).collect()',
    "people.where((F.col('id') != 2) & ~F.col('name').isNull() | (F.col('amount') < 1)).select('id').collect()",
    "people.filter(F.col('market').isin('NL', 'x')).count(), people.filter(F.col('market').isin([])).count()",
    "people.filter(F.col('market').eqNullSafe(None)).select('id').collect()",
    "people.filter(F.col('name').like('A%')).select('id').collect()",
    "people.filter(F.col('day') >= datetime.date(2024, 2, 1)).select('id').collect()",
    "people.filter(F.col('id').between(2, 3)).select('ID', 'id').collect()",
    "people.select('name').filter(people.name.isNotNull()).limit(2).collect()",
    "people.select(F.col('id') + 1, F.col('id') / 2, F.col('id') == 1, F.upper('name'), F.lit('x')).take(1)",
    "people.select((F.col('amount') * 2).alias('a`b c'), F.col('id').cast('string')).take(1)",
    "people.select(F.when(people.id < 2, 'low').when(people.id < 3, 'mid').otherwise('high').alias('c')).collect()",
    "people.selectExpr('id * 2 AS twice', 'market m').take(1)",
    "people.select('*').columns",
    "people.orderBy(F.desc('score')).select('id').collect()",
    "people.orderBy('market', F.col('id').desc()).filter('id > 0').limit(3).select('id').collect()",
    "people.orderBy(F.lit(2), F.desc('id')).select('id').collect()",
    "people.groupBy('market').count().orderBy('market').collect()",
    "people.groupBy(people.id % 2).agg(F.sum('amount'), F.max('name').alias('last')).orderBy('last').collect()",
    "people.agg(F.count('*'), F.countDistinct('market'), F.avg('id')).collect()",
    "people.agg(F.lit(1)).collect()",
    "[row.id for row in people.toLocalIterator()]",
    "people.toPandas().to_dict('list')",
    "people.toPandas().dtypes.astype(str).tolist()",
    "people.toArrow().to_pylist()[0]",
    "people.show()",
    "people.show(1, truncate=3)",
    "people.show(2, truncate=False)",
    "people.show(2, vertical=True)",
    "people.filter('false').show()",
    "people.filter('false').show(vertical=True)",
    "spark.sql(SCALARS).collect()",
    "spark.sql(SCALARS).dtypes",
    "spark.sql(SCALARS).show(vertical=True, truncate=False)",
    "spark.sql(SCALARS).toPandas().dtypes.astype(str).tolist()",
    "spark.sql(NESTED).collect()",
    "spark.sql(NESTED).dtypes",
    "spark.sql(NESTED).show(truncate=False)",
    "sum(row.id for row in spark.range(5, 10000, 2).collect())",
    "spark.range(100000).orderBy(F.desc('id')).filter('id % 1000 = 0').limit(3).collect()",
    "spark.sql('SELECT 1 AS a, 2 AS a; -- done').limit(1).collect()",
    "spark.sql('SELECT :a AS a, :b AS b, :c AS c', args={'a': \"it's :b\", 'b': 2**40, 'c': None}).collect()",
    "spark.sql('SELECT :a AS a, :b AS b, :c AS c', args={'a': True, 'b': float('-inf'), 'c': 1e-7}).collect()",
    "spark.sql('SELECT :a AS a', args={'a': datetime.datetime(2024, 1, 31, 9, 30, 0, 5)}).collect()",
    "spark.sql('SELECT :a AS a, :b AS b', args={'a': Decimal('1.50'), 'b': Decimal('1E+20')}).dtypes",
    "spark.sql('SELECT :a AS a', args={'a': Decimal('-0.125')}).collect()",
    "spark.sql('SELECT :a AS a, :b AS b', args={'a': Decimal('0.005'), 'b': Decimal('0')}).dtypes",
    "spark.sql('SELECT :a AS a, :b AS b, :c AS c, :d AS d', args={'a': 1, 'b': 1.0, 'c': None, 'd': 'x'}).dtypes",
    "people.select(*map(F.lit, [Decimal('1.50'), Decimal('0.005'), Decimal('1E+20'), 1.0, None, True])).dtypes",
    "people.select(F.lit(datetime.date(2024, 1, 31)), -people.id, 1 - people.id, people.id != 1).take(1)",
    "people.select(people.market.isin('NL', 'x'), people.name.isNull(), F.when(people.id > 1, 1)).take(1)",
    "people.select(F.expr('id + 1'), F.expr('id AS n'), (people.id + 1).cast('long')).take(1)",
    "people.select(F.round('amount', 1), F.coalesce('name', F.lit('?')), F.concat('name', 'market')).collect()",
    "people.groupBy(F.lit(1)).count().collect()",
    "people.groupBy('market').agg({'amount': 'sum'}).orderBy(1).collect()",
    "people.filter('id > 9').agg(F.sum('id')).collect(), people.filter('id > 9').groupBy('id').count().collect()",
    "people.filter(people.id == '1.7').collect()",
    "people.limit(0).collect(), people.limit(3).limit(5).count(), people.head(2)[1].id",
    "spark.sql('SELECT ? AS a, ? AS b', args=[1, 'x']).select(F.lit(5), 'a', 'b').filter(F.col('a') == 1).collect()",
    "spark.sql('SELECT {v} AS a', v=\"it's\").collect()",
    "spark.sql('USE default').collect()",
    "spark.sql('SELECT * FROM missing')",
    "spark.table('missing').count()",
    "spark.sql('SELEC 1')",
    "spark.sql('SELECT :unbound')",
    "people.select('missing').collect()",
    "people.filter('id = 1) OR (true').collect()",
    "people.selectExpr('1 / (id - 1)').collect()",
    "people.select(F.col('name').cast('int')).collect()",
    "spark.conf.get('spark.sql.ansi.enabled'), spark.conf.get('mine', 'unset')",
    "spark.conf.get('mine')",
]


def answers(spark):
    """Each case's printed text, or else its value, or else its error's class and condition."""
    names = {**globals(), "spark": spark, "people": spark.sql(PEOPLE)}
    results = {}
    for case in CASES:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                result = repr(eval(case, names))
            except PySparkException as error:
                result = f"{type(error).__name__}: {error.getCondition()}"
        results[case] = printed.getvalue() or result
    return results
