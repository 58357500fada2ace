"""Lists the SQLSTATE of each of Apache Spark's error classes, for the handlers of SQL scripts.

Run `./dev exec python tools/record_sql_states.py` after a change of Spark's version.
"""

import json
import textwrap
import zipfile
from collections import defaultdict
from pathlib import Path

import pyspark

LIST = Path(__file__).resolve().parent.parent / "src/sql/script/spark_states.inc"


def main() -> None:
    jar = next(Path(pyspark.__file__).parent.glob("jars/spark-common-utils_*.jar"))
    classes = defaultdict(list)
    for name, condition in json.loads(zipfile.ZipFile(jar).read("error/error-conditions.json")).items():
        if "sqlState" in condition and not name.startswith("_"):
            classes[condition["sqlState"]].append(name)
    lines = [f"// From Apache Spark {pyspark.__version__} (Apache License 2.0), by tools/{Path(__file__).name}."]
    for state, names in sorted(classes.items()):
        lines += [f'"{state} {part}\\n"' for part in textwrap.wrap(" ".join(names), 108, break_long_words=False)]
    LIST.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
