"""From rows to records."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Row

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")


def record(kind: type[Record], row: Row[Any], /, **converted: object) -> Record:
    """Each field takes the column of its name, unless it is among `converted`."""
    stored = {field.name: row._mapping[field.name] for field in fields(kind) if field.name not in converted}
    return kind(**stored, **converted)
