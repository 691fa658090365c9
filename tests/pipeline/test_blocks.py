import gc

import pyarrow as pa

from clinsts.pipeline.executor.blocks import pack, unpack


def test_an_item_comes_back_and_its_tables_are_freed_without_the_collector():
    gc.collect()
    gc.disable()
    try:
        before = pa.total_allocated_bytes()
        item = {"name": "piece", "table": pa.table({"text": ["a line"] * 10_000})}
        assert unpack(pack(7, item)) == (7, item)
        del item
        assert pa.total_allocated_bytes() <= before
    finally:
        gc.enable()
