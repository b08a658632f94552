"""Just-in-time compilation of numerical kernels with numba."""

import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

FunctionT = TypeVar("FunctionT", bound=Callable)
Record: TypeAlias = Any  # one element of a structured array; holds a kernel's state between calls

# Enables vectorization, but omits the flags that assume there are no NaN or infinite values.
SAFE_FAST_MATH = {"contract", "nsz", "arcp"}


class _ChecksumSerializer(CompileResultCacheImpl):
    """Stores a CRC-32 with each compiled kernel, because corrupt machine code can unpickle and then crash LLVM."""

    def reduce(self, compile_result: Any) -> tuple[int, bytes]:
        payload = dumps(super().reduce(compile_result))
        return zlib.crc32(payload), payload

    def rebuild(self, target_context: Any, entry: tuple[int, bytes]) -> Any:
        checksum, payload = entry
        if zlib.crc32(payload) != checksum:
            raise ValueError(f"the cached kernel does not match its checksum {checksum:08x}")
        return super().rebuild(target_context, pickle.loads(payload))


class _RepairingCache(FunctionCache):
    """Treats a corrupt index or data file as a cache miss, so that the kernel is recompiled and the file rewritten."""

    _impl_class = _ChecksumSerializer

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # unpickling corrupt bytes can raise any exception type
            self.disable()  # stays disabled if the index cannot be reset, since saving reads the index
            with suppress(OSError):
                self.flush()
                self.enable()
            return None


@cache
def _compute_source_checksum(package_name: str) -> int:
    """Return the CRC-32 of the files that define kernels in the imported top-level package `package_name`."""
    directories = getattr(sys.modules.get(package_name), "__path__", [])  # a script or single module has none
    sources = (path.read_bytes() for directory in directories for path in sorted(Path(directory).rglob("*.py")))
    return zlib.crc32(b"".join(source for source in sources if b"@kernel" in source))


def kernel(function: FunctionT) -> FunctionT:
    """Compile a `@kernel` function on its first call and cache the machine code on disk. Kernels release the GIL."""
    # numba invalidates a cached kernel when its own file changes, but not when a callee's file does, so the cache key
    # covers every file that defines a kernel, in this package and in the top-level package of `function`.
    package_names = {module_name.partition(".")[0] for module_name in (__name__, function.__module__)}
    function.__qualname__ += f"_{sum(map(_compute_source_checksum, package_names)):08x}"
    dispatcher = njit(nogil=True, fastmath=SAFE_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # raised if neither the package directory nor the user cache directory is writable
        dispatcher._cache = _RepairingCache(function)  # as `enable_caching`, which takes no cache class
    return dispatcher
