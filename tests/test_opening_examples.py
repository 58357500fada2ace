"""Runs the example with which a page of the manual opens. The `text` block after it is what it prints."""

import re
from typing import Any

import pytest
from notebooks import printed
from test_tutorial import paste, read, shows

PAGES = """clusters commands compatibility dataframes dbutils files-and-secrets jobs locations notebooks replay runs
schedules settings spark-settings sql-functions sql-scripting sql-tables streams"""
EXAMPLE = re.compile(r"^```(sh|sql|python)\n(.*?)^```\n\n```text\n(.*?)^```\n", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES.split())
def test_it_prints_what_the_page_shows(rowcall: Any, page: str) -> None:
    [(language, code, shown)] = EXAMPLE.findall(read(f"{page}.md").partition("\n## ")[0])
    if language == "sh":
        [(output, status)] = paste([code], rowcall)
        assert status == 0, output
    else:
        output = rowcall("sql", code).stdout if language == "sql" else printed(rowcall, code)
    assert shows(shown, output), output
