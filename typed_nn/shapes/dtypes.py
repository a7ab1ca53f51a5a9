"""Element types, each known up to a set of possibilities."""

from __future__ import annotations

from typing import NamedTuple


class DType(NamedTuple):
    """One of `names`, which are torch's ("float32", "bool")."""

    names: frozenset[str]

    @property
    def exact(self) -> str | None:
        return next(iter(self.names)) if len(self.names) == 1 else None

    def may_be(self, other: DType) -> bool:
        return not self.names.isdisjoint(other.names)

    def must_be(self, other: DType) -> bool:
        return self.names <= other.names

    def union(self, other: DType) -> DType:
        return DType(self.names | other.names)

    def __repr__(self) -> str:
        if exact := self.exact:
            return exact
        for name, family in (("floating", FLOATING), ("integer", INTEGER), ("complex", COMPLEX)):
            if self.must_be(family):
                return name
        return "unknown"


def dtype(*names: str) -> DType:
    return DType(frozenset(names))


BOOL = dtype("bool")
INT64 = dtype("int64")
FLOAT32 = dtype("float32")
FLOAT64 = dtype("float64")
SIGNED = dtype("int8", "int16", "int32", "int64")
UNSIGNED = dtype("uint8", "uint16", "uint32", "uint64")
INTEGER = SIGNED.union(UNSIGNED)
FLOATING = dtype("float16", "bfloat16", "float32", "float64")
COMPLEX = dtype("complex32", "complex64", "complex128")
ANY_DTYPE = BOOL.union(INTEGER).union(FLOATING).union(COMPLEX)
