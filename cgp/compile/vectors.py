"""A small emitter of LLVM: squares of cells as vectors, with a row in each lane.

LLVM turns each operation into as many of the host's own vector instructions as it takes.
"""

from collections.abc import Sequence
from typing import Any

from attrs import frozen
from llvmlite import binding, ir

from cgp.core.rules.circuit import Circuit

Value = Any  # of llvmlite

I64 = ir.IntType(64)


@frozen
class RowVector:
    """A vector in the function being built, with the operators that a circuit needs."""

    builder: Any
    value: Value

    def _apply(self, operation: str, other: "RowVector") -> "RowVector":
        return RowVector(self.builder, getattr(self.builder, operation)(self.value, other.value))

    def __and__(self, other: "RowVector") -> "RowVector":
        return self._apply("and_", other)

    def __or__(self, other: "RowVector") -> "RowVector":
        return self._apply("or_", other)

    def __xor__(self, other: "RowVector") -> "RowVector":
        return self._apply("xor", other)

    def __lshift__(self, other: "RowVector") -> "RowVector":
        return self._apply("shl", other)

    def __rshift__(self, other: "RowVector") -> "RowVector":
        return self._apply("lshr", other)

    def __invert__(self) -> "RowVector":
        return RowVector(self.builder, self.builder.not_(self.value))

    def pick(self, lanes: Sequence[int], more: "RowVector | None" = None) -> "RowVector":
        """The given lanes, of this vector followed by `more`."""
        indices = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
        return RowVector(
            self.builder, self.builder.shuffle_vector(self.value, (more or self).value, indices)
        )

    def viewed(self, lanes: int, bits: int) -> "RowVector":
        """The same bits, cut into other lanes."""
        return RowVector(
            self.builder, self.builder.bitcast(self.value, ir.VectorType(ir.IntType(bits), lanes))
        )


@frozen
class Kernel:
    """Machine code, which lives as long as this does."""

    address: int
    engine: Any


class Emitter:
    """Builds one function from 64-bit integers to one, on squares of `side` cells."""

    def __init__(self, side: int, arguments: int) -> None:
        self.side = side
        self._word = ir.IntType(side)
        self._square = ir.VectorType(self._word, side)
        self._module = ir.Module()
        function = ir.Function(self._module, ir.FunctionType(I64, [I64] * arguments), "kernel")
        self.arguments = function.args
        self.builder = ir.IRBuilder(function.append_basic_block())

    def offset(self, address: Value, index: Value | int, size: int) -> Value:
        """address + index * size."""
        index = I64(index) if isinstance(index, int) else index
        return self.builder.add(address, self.builder.mul(index, I64(size)))

    def number(self, address: Value, index: int, bits: int) -> Value:
        """An element of an array of unsigned integers."""
        place = self.builder.inttoptr(
            self.offset(address, index, bits // 8), ir.IntType(bits).as_pointer()
        )
        return self.builder.zext(self.builder.load(place), I64)

    def load(self, address: Value, lanes: int = 0, bits: int = 0) -> RowVector:
        """A square from memory, or a vector of another shape."""
        kind = ir.VectorType(ir.IntType(bits or self.side), lanes or self.side)
        place = self.builder.inttoptr(address, kind.as_pointer())
        return RowVector(self.builder, self.builder.load(place, align=4))

    def store(self, rows: RowVector, address: Value) -> None:
        """The inverse of `load`."""
        place = self.builder.inttoptr(address, rows.value.type.as_pointer())
        self.builder.store(rows.value, place, align=4)

    def each_row(self, word: Value | int) -> RowVector:
        """The same word in every row."""
        word = self.builder.trunc(I64(word) if isinstance(word, int) else word, self._word)
        first = self.builder.insert_element(self._square(None), word, I64(0))
        return RowVector(self.builder, first).pick([0] * self.side)

    def rows_between(self, first: Value, end: Value) -> RowVector:
        """Full in the rows from `first` up to `end`, and empty in the others."""
        builder, index = self.builder, self._square(list(range(self.side)))
        inside = builder.and_(
            builder.icmp_signed(">=", index, self.each_row(first).value),
            builder.icmp_signed("<", index, self.each_row(end).value),
        )
        return RowVector(builder, builder.sext(inside, self._square))

    def bits_between(self, first: Value, end: Value) -> Value:
        """A word with the bits from `first` up to `end`, which is more."""
        builder = self.builder
        return builder.and_(
            builder.shl(I64(-1), first), builder.lshr(I64(-1), builder.sub(I64(64), end))
        )

    def filled_rows(self, rows: RowVector) -> Value:
        """A word with a bit for each row that is not empty."""
        filled = self.builder.icmp_unsigned("!=", rows.value, rows.value.type(None))
        return self.builder.zext(
            self.builder.bitcast(filled, ir.IntType(rows.value.type.count)), I64
        )

    def run(
        self,
        circuit: Circuit,
        planes: list[RowVector],
        generations: Value,
        possible: RowVector | None = None,
    ) -> list[RowVector]:
        """A loop over the generations. Each spoils the rule's range more of the square's rim."""
        builder = self.builder
        before = builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        left, *current = phis = [builder.phi(kind) for kind in [I64] + [self._square] * len(planes)]
        builder.cbranch(builder.icmp_signed(">", left, I64(0)), body, after)
        builder.position_at_end(body)
        stepped = circuit.evaluate([RowVector(builder, phi) for phi in current], self._shift)
        nexts = [builder.sub(left, I64(1))] + [
            (p & possible if possible else p).value for p in stepped
        ]
        for phi, first, following in zip(
            phis, [generations] + [p.value for p in planes], nexts, strict=True
        ):
            phi.add_incoming(first, before)
            phi.add_incoming(following, body)
        builder.branch(test)
        builder.position_at_end(after)
        return [RowVector(builder, phi) for phi in current]

    def _shift(self, rows: RowVector, dx: int, dy: int) -> RowVector:
        if dx:
            rows = rows >> self.each_row(dx) if dx > 0 else rows << self.each_row(-dx)
        return rows.pick([(y + dy) % self.side for y in range(self.side)]) if dy else rows

    def finish(self, result: Value) -> Kernel:
        """Return `result`, and compile for this processor."""
        self.builder.ret(result)
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_default_triple().create_target_machine(
            cpu=binding.get_host_cpu_name(),
            features=binding.get_host_cpu_features().flatten(),
            jit=True,
        )
        engine = binding.create_mcjit_compiler(binding.parse_assembly(str(self._module)), machine)
        engine.finalize_object()
        return Kernel(engine.get_function_address("kernel"), engine)
