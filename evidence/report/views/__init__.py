"""`view` turns any record into blocks. Each module here registers the views of its records."""

import pkgutil
from functools import singledispatch
from importlib import import_module

from evidence.records.base import Record
from evidence.report.blocks import Block


@singledispatch
def view(record: Record) -> list[Block]:
    raise TypeError(f"{type(record).__name__} has no view")


for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
