"""SOURCE DEST: one JSON file for each Order_ID, rows in order, by Polars' group-by."""

import sys

import polars as pl

source, dest = sys.argv[1:]
rows = pl.scan_csv(source, infer_schema=False).select("Order_ID", json=pl.struct(pl.all()).struct.json_encode())
pieces = rows.group_by("Order_ID").agg(pl.col("json").str.join(",\n")).collect()
for key, objects in pieces.cast({"json": pl.Binary}).iter_rows():
    with open(f"{dest}/{key}.json", "wb") as file:  # noqa: PTH123
        file.write(b"[\n%b\n]\n" % objects)
