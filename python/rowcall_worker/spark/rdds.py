"""The little of an RDD that everyday code uses, computed in the task's own process."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from pyspark import cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql.connect import functions
from pyspark.sql.connect.session import SparkSession

from rowcall_worker import link
from rowcall_worker.spark import errors

# Gives the elements. It is told if only so many of the first are wanted.
Source = Callable[[int | None], Iterable[Any]]


def note_use(what: str) -> None:
    link.request("notebook.not_on_serverless", what=what)


def copied(value: Any) -> Any:
    """An executor gets a copy, so nothing that a function changes may reach the task's own objects."""
    return pickle.loads(cloudpickle.dumps(value))  # type: ignore[no-untyped-call]


class Rdd:
    def __init__(self, source: Source) -> None:
        self._source = source

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise errors.unsupported(f"an RDD's {name}", "Use a DataFrame, or a loop over the result of collect.")

    def map(self, f: Callable[[Any], Any], preservesPartitioning: bool = False) -> "Rdd":
        return self._through(lambda own, each: [own(each)], f, keeps_count=True)

    def flatMap(self, f: Callable[[Any], Iterable[Any]], preservesPartitioning: bool = False) -> "Rdd":
        return self._through(lambda own, each: own(each), f)

    def filter(self, f: Callable[[Any], object]) -> "Rdd":
        return self._through(lambda own, each: [each] if own(each) else [], f)

    def _through(self, apply: Callable[[Any, Any], Iterable[Any]], f: object, keeps_count: bool = False) -> "Rdd":
        def source(wanted: int | None) -> Iterator[Any]:
            own = copied(f)
            for each in self._source(wanted if keeps_count else None):
                yield from apply(own, each)

        return Rdd(source)

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Any]:
        return iter(self._source(None))

    def collect(self) -> list[Any]:
        return list(self._source(None))

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self._source(None))

    def take(self, num: int) -> list[Any]:
        return list(itertools.islice(self._source(num), num))

    def first(self) -> Any:
        if elements := self.take(1):
            return elements[0]
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def count(self) -> int:
        return sum(1 for _ in self._source(None))

    def toDF(self, schema: Any = None) -> DataFrame:
        return SparkSession.active().createDataFrame(self.collect(), schema)


class _FrameRdd(Rdd):
    def __init__(self, frame: DataFrame, element: Callable[[Any], Any]) -> None:
        super().__init__(lambda wanted: map(element, frame.toLocalIterator() if wanted is None else frame.take(wanted)))
        self._frame = frame

    def count(self) -> int:
        return self._frame.count()


def of_rows(frame: DataFrame) -> Rdd:
    note_use("an RDD")
    return _FrameRdd(frame, lambda row: row)


def of_json(frame: DataFrame, use_unicode: bool = True) -> Rdd:
    return _FrameRdd(frame.select(functions.to_json(functions.struct("*"))), lambda row: row[0])
