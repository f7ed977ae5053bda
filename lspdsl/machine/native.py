"""Runs kernel code, interpreted or as machine code that is kept on disk between processes.

Loading kept machine code takes only LLVM, and a fifth of the time that Numba's own cache does.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from lspdsl.core import cache as user_cache
from lspdsl.core.installation import PACKAGE, fingerprint_of
from lspdsl.networks.layers import Packer
from lspdsl.networks.simd import SUBROUTINES
from lspdsl.networks.transformer import transformer_step
from lspdsl.networks.vocabulary import Floats

Arrays = Sequence[NDArray[Any]]

# Interpret until that has cost about as much as the alternative: loading, or else compiling.
_SECONDS_BEFORE_LOADING, _SECONDS_BEFORE_COMPILING = 0.05, 2.0
_MOST_OPTIMISATIONS = 5
_SYMBOL = "kernel"
_POINTER = ctypes.POINTER(ctypes.c_byte)
# LLVM's global context is not safe for threads.
_llvm_lock = Lock()


class Kernel:
    """An entry to kernel code: a function of flat arrays of these types, which gives an integer."""

    def __init__(self, function: Callable[..., int], dtypes: str, *companions: "Kernel") -> None:
        """The `companions` are loaded and compiled whenever this one is."""
        self._function, self._dtypes, self._companions = function, dtypes.split(), companions
        self._native: Callable[..., int] | None = None
        self._has_looked_on_disk = False
        self._seconds_interpreted = 0.0

    def __call__(self, *arrays: NDArray[Any]) -> int:
        """Compiled, however long that takes."""
        self.compile()
        return self.bind(arrays)()

    def bind(self, arrays: Arrays) -> Callable[[], int]:
        """A call on these arrays, compiled if the kernel is by now. It releases the GIL then."""
        for array, dtype in zip(arrays, self._dtypes, strict=True):
            assert array.dtype == dtype and array.flags.c_contiguous
        if self._native:
            # Each of these pointers keeps its array alive, and is passed without a conversion.
            pointers = (each.ctypes.data_as(_POINTER).contents for each in arrays)
            return partial(self._native, *map(ctypes.byref, pointers))
        # A memoryview gives Python's integers, which are several times as fast as NumPy's.
        buffers = [each if each.dtype.kind == "f" else each.data for each in arrays]
        return partial(self._interpret, buffers)

    def _interpret(self, buffers: Sequence[object]) -> int:
        start = time.perf_counter()
        status = self._function(*buffers)
        self._seconds_interpreted += time.perf_counter() - start
        return status

    def is_native(self) -> bool:
        """Whether `bind` now gives machine code. It does once interpreting has cost enough."""
        if not self._native:
            if self._seconds_interpreted > _SECONDS_BEFORE_COMPILING:
                self.compile()
            elif self._seconds_interpreted > _SECONDS_BEFORE_LOADING:
                self.load()
        return self._native is not None

    def load(self) -> bool:
        """Takes the machine code from the disk, if it is there and whole."""
        for each in self._companions:
            each.load()
        with _llvm_lock:
            if not (self._native or self._has_looked_on_disk):
                self._has_looked_on_disk = True
                if code := user_cache.read(self._file_name()):
                    self._link(code)
        return self._native is not None

    def compile(self) -> None:
        for each in self._companions:
            each.compile()
        if self.load():
            return
        with _llvm_lock:
            if not self._native:
                code = _machine_code(self._function, self._dtypes)
                self._link(code)
                user_cache.write(self._file_name(), code)

    def _link(self, code: bytes) -> None:
        llvm = _llvm()
        # The engine owns the memory that the code runs in.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        # `bind` has checked the arguments, so ctypes is not told their types.
        self._native = ctypes.CFUNCTYPE(ctypes.c_int64)(self._engine.get_function_address(_SYMBOL))

    def _file_name(self) -> str:
        llvm, home = _llvm(), self._function.__module__
        key = llvm.llvm_version_info, llvm.get_process_triple(), _processor(), self._dtypes
        name = user_cache.name_for(self._function.__name__, repr(key).encode(), _sources(home))
        return f"{name}.o"


class _Subroutine(Kernel):
    """Kernel code that other compiled code calls, through `pointer`."""

    def __init__(self, function: Callable[..., int]) -> None:
        super().__init__(function, " ".join(SUBROUTINES[function]))
        self.pointer = ctypes.c_void_p()

    def _link(self, code: bytes) -> None:
        super()._link(code)
        self.pointer.value = self._engine.get_function_address(_SYMBOL)


_subroutines: dict[Callable[..., int], _Subroutine] = {
    transformer_step: _Subroutine(transformer_step)
}


def packed_arrays(packer: Packer) -> tuple[NDArray[Any], Floats]:
    """The tables and the weights, once compiled code can call all that their networks need."""
    for function in packer.subroutines:
        _subroutines[function].compile()
    return packer.arrays()


@cache
def _sources(home: str) -> bytes:
    """All that a kernel in this module is compiled from."""
    shared = [*PACKAGE.glob("machine/[!.]*.py"), *PACKAGE.glob("networks/[!.]*.py")]
    return fingerprint_of([Path(str(sys.modules[home].__file__)), *shared]).encode()


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    for function, subroutine in _subroutines.items():
        binding.add_symbol(function.__name__, ctypes.addressof(subroutine.pointer))
    return binding


def _processor() -> tuple[str, str]:
    """Its name and features. Numba's setting for another processor holds here too."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    return _llvm().get_host_cpu_name(), _llvm().get_host_cpu_features().flatten()


def _target_machine() -> Any:
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, jit=True)


def _machine_code(function: Callable[..., int], dtypes: Sequence[str]) -> bytes:
    from lspdsl.machine.codegen import llvm_ir

    llvm, machine = _llvm(), _target_machine()
    text, symbol = llvm_ir(function, dtypes)
    module = llvm.parse_assembly(text)
    for each in (*module.functions, *module.global_variables):
        if each.name == symbol:
            each.name = _SYMBOL
        elif not each.is_declaration:
            each.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    # A loop over operands has few rounds, so unrolling it slows the run loop.
    options.loop_unrolling = options.loop_interleaving = False
    # Kernel code cannot raise. Once LLVM sees that, Numba's calls that report an exception go.
    for _ in range(_MOST_OPTIMISATIONS):
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        needed = [each.name for each in module.functions if each.is_declaration]
        if all(name.startswith("llvm.") for name in needed):
            code: bytes = machine.emit_object(module)
            return code
    raise AssertionError(needed)
