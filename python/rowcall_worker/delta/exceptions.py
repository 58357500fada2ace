"""For code that retries after a conflict. Rowcall itself tries again, so none of these is ever raised."""

from pyspark.errors import PySparkException


class DeltaConcurrentModificationException(PySparkException): ...


class ConcurrentAppendException(DeltaConcurrentModificationException): ...


class ConcurrentDeleteDeleteException(DeltaConcurrentModificationException): ...


class ConcurrentDeleteReadException(DeltaConcurrentModificationException): ...


class ConcurrentTransactionException(DeltaConcurrentModificationException): ...


class ConcurrentWriteException(DeltaConcurrentModificationException): ...


class MetadataChangedException(DeltaConcurrentModificationException): ...


class ProtocolChangedException(DeltaConcurrentModificationException): ...
