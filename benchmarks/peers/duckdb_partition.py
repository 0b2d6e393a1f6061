"""SOURCE DEST: one JSON file for each Order_ID, rows in order, by DuckDB's group-by.

Its PARTITION_BY is slower, and reorders rows.
"""

import sys

import duckdb

QUERY = """
select key, encode('[' || chr(10) || string_agg(object, ',' || chr(10) order by number) || chr(10) || ']' || chr(10))
from (
    select Order_ID as key, to_json(line)::varchar as object, row_number() over () as number
    from read_csv(?, header = true, all_varchar = true) as line
)
group by key
"""

source, dest = sys.argv[1:]
result = duckdb.connect().execute(QUERY, [source])
while pieces := result.fetchmany(100):
    for key, content in pieces:
        with open(f"{dest}/{key}.json", "wb") as file:  # noqa: PTH123
            file.write(content)
