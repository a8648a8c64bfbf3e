"""Reads each Iceberg table with pyiceberg, and compares it with a Parquet copy of its view.

Arguments: the folder of copies, and the tables' location, or their namespace if ICEBERG_CATALOG
names SeaweedFS's REST catalog. Prints each table's count of rows.
"""

import datetime
import os
import pathlib
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.expressions import EqualTo, GreaterThanOrEqual, IsNull, LessThan
from pyiceberg.table import StaticTable

copies, location = sys.argv[1:]
endpoint = os.environ.get("AWS_ENDPOINT_URL_S3")
settings = {"s3.endpoint": endpoint, "s3.region": os.environ["AWS_REGION"]} if endpoint else {}
uri = os.environ.get("ICEBERG_CATALOG")
catalog = uri and RestCatalog("test", uri=uri, warehouse="s3://tables/", prefix="tables", **settings, **{
    "rest.sigv4-enabled": "true", "rest.signing-name": "s3", "rest.signing-region": os.environ["AWS_REGION"]})


def rows(table):
    # Sums across threads may differ in their last digits.
    columns = [[f"{value:.10g}" if isinstance(value, float) else repr(value)
                for value in (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist()]
               for column in table.columns]
    return sorted(zip(*columns))


for copy in sorted(pathlib.Path(copies).glob("*.parquet")):
    view = pq.read_table(copy)
    table = (catalog.load_table((location, copy.stem)) if catalog
             else StaticTable.from_metadata(f"{location}/{copy.stem}", settings))
    assert table.metadata.format_version == 2
    read = table.scan().to_arrow()
    assert read.column_names == view.column_names, copy.stem
    assert rows(read) == rows(view), copy.stem
    for field in view.schema:
        values = view[field.name].drop_null()
        if len(values) == 0 or not (pa.types.is_timestamp(field.type) or field.name in ("run", "host")):
            continue
        middle = values.sort()[len(values) // 2]
        if pa.types.is_timestamp(field.type):
            time = middle.as_py().astimezone(datetime.timezone.utc).isoformat()
            filters = [(GreaterThanOrEqual(field.name, time), pc.greater_equal(values, middle)),
                       (LessThan(field.name, time), pc.less(values, middle))]
        else:
            filters = [(EqualTo(field.name, middle.as_py()), pc.equal(values, middle))]
        for condition, matches in filters + [(IsNull(field.name), view[field.name].is_null())]:
            found = table.scan(row_filter=condition, selected_fields=(field.name,)).to_arrow()
            assert len(found) == pc.sum(matches).as_py(), (copy.stem, condition)
    print(copy.stem, len(read))
