"""Compiles kernel code with Numba, to LLVM IR that needs neither Numba nor Python to run.

Nothing here allows fast-math, so LLVM neither reorders a sum nor fuses a multiply with an add.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba.core import types as numba_types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable

from lspdsl.networks import simd

types: Any = numba_types

_OPTIONS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_registered: set[Callable[..., Any]] = set()


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.lanes))


def _address(builder: Any, floats: Any, at: Any, vector_type: Any) -> Any:
    return builder.bitcast(builder.gep(floats, [at]), vector_type.as_pointer())


def _load_type(_: object) -> Any:
    def typer(floats: Any, at: Any, lanes: Any) -> Any:
        return _Vector(lanes.literal_value) if isinstance(lanes, types.Literal) else None

    return typer


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    loaded = context.get_value_type(signature.return_type)
    return builder.load(_address(builder, arguments[0], arguments[1], loaded), align=4, typ=loaded)


def _store_type(_: object) -> Any:
    return lambda floats, at, vector: types.none


def _store(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    floats, at, vector = arguments
    builder.store(vector, _address(builder, floats, at, vector.type), align=4)
    return context.get_dummy_value()


def _square_root(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    """Numba's own calls the maths library."""
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [ir.FloatType()]), arguments)


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Gives a function its meaning on a vector and a vector or a float32, lane by lane."""

    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Vector) and right in (left, types.float32) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, other = arguments
        if other.type != vector.type:
            zero = ir.IntType(32)(0)
            other = builder.insert_element(vector.type(ir.Undefined), other, zero)
            first_lane = ir.VectorType(zero.type, vector.type.count)(None)
            other = builder.shuffle_vector(other, other, first_lane)
        return emit(builder, vector, other)

    type_callable(function)(lambda _: typer)
    for right in _Vector, types.float32:
        lower_builtin(function, _Vector, right)(generate)


def _signature(dtypes: Sequence[str]) -> Any:
    return types.int64(
        *(types.int64 if each == "int" else types.CPointer(getattr(types, each)) for each in dtypes)
    )


def _widened(type_: Any) -> Any:
    if isinstance(type_, types.BaseAnonymousTuple):
        return types.Tuple(list(map(_widened, type_)))
    return types.int64 if isinstance(type_, types.Integer) else types.unliteral(type_)


def _register(function: Callable[..., Any]) -> None:
    """Its integers are passed in 64 bits, or Numba would compile it for each mix of widths."""
    dispatcher = numba.njit(**_OPTIONS)(function)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = dispatcher.overloads[signature.args]
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, _: object) -> Any:
            dispatcher.compile(widened := tuple(map(_widened, arguments)))
            return dispatcher.overloads[widened].signature

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(generate)


def _declare(subroutine: Callable[..., int]) -> None:
    """A call of it goes through the pointer that has its name."""
    signature = _signature(simd.SUBROUTINES[subroutine])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = ir.FunctionType(ir.IntType(64), [each.type for each in arguments]).as_pointer()
        slot = ir.GlobalVariable(builder.module, pointer, subroutine.__name__)
        return builder.call(builder.load(slot, typ=pointer), arguments)

    class Template(ConcreteTemplate):  # type: ignore[misc]
        key, cases = subroutine, (signature,)

    infer_global(subroutine)(Template)
    lower_builtin(subroutine, *signature.args)(generate)


type_callable(simd.load)(_load_type)
lower_builtin(simd.load, types.CPointer, types.Integer, types.Integer)(_load)
type_callable(simd.store)(_store_type)
lower_builtin(simd.store, types.CPointer, types.Integer, _Vector)(_store)
type_callable(simd.square_root)(lambda _: lambda x: types.float32)
lower_builtin(simd.square_root, types.float32)(_square_root)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(simd.at_least, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_define(simd.at_most, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))


@contextmanager
def _configured() -> Iterator[None]:
    """The caller's own compiled code keeps its settings, in other threads too."""
    config: Any = numba.config
    with global_compiler_lock:
        # Its first use fixes Numba's machine code generator by the settings.
        cpu_target.target_context.codegen()
        settings = config.DISABLE_JIT, config.OPT
        # Numba would optimise each function again in each caller. `native` does it once, for all.
        config.DISABLE_JIT, config.OPT = False, type(config.OPT)(0)
        try:
            yield
        finally:
            config.DISABLE_JIT, config.OPT = settings


def llvm_ir(function: Callable[..., int], dtypes: Sequence[str]) -> tuple[str, str]:
    """For a C function that takes integers and pointers to these types. Also gives its symbol."""
    with _configured():
        for each in {*simd.KERNEL_FUNCTIONS, *simd.SUBROUTINES} - _registered:
            (_declare if each in simd.SUBROUTINES else _register)(each)
            _registered.add(each)
        compiled = numba.cfunc(_signature(dtypes), error_model="numpy", _nrt=False)(function)
    return compiled.inspect_llvm(), compiled.native_name
