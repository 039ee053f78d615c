"""Keeps numpy from its AVX-512 sort on AMD Zen 4, where that is six times slower than its AVX2 sort.

The sort stores compressed vectors straight to memory, which Zen 4 does in microcode. Zen 5 and Intel do not.
numpy chooses its code once, as it is imported, and for the whole process. So only the command may choose for it.
"""

import os
import sys
import warnings
from itertools import takewhile
from pathlib import Path

_CPUINFO = Path("/proc/cpuinfo")
_FAMILY_OF_ZEN_4 = "25"  # Zen 3 is of this family too, and has no AVX-512.
_ENABLE = "NPY_ENABLE_CPU_FEATURES"
_DISABLE = "NPY_DISABLE_CPU_FEATURES"
# What to keep is named, and not what to drop: a numpy that was compiled for AVX-512 fails to load if that is dropped.
# From 2.4 on, numpy knows these features as two levels. Before, it knows them one by one.
_UP_TO_AVX2 = "X86_V2 X86_V3 SSE SSE2 SSE3 SSSE3 SSE41 POPCNT SSE42 AVX F16C FMA3 AVX2"
# numpy also fails if it is told to keep what the processor lacks, and a virtual machine can hide any feature.
_FLAGS_OF_AVX2_LEVEL = {"avx", "avx2", "f16c", "fma", "bmi1", "bmi2", "abm", "movbe"}


def _describe_processor() -> dict[str, str]:
    """Read what Linux says of the first processor. On other systems, nothing is known."""
    try:
        with _CPUINFO.open(encoding="ascii", errors="replace") as lines:
            fields = [line.partition(":") for line in takewhile(str.strip, lines)]
    except OSError:
        return {}
    return {name.strip(): value.strip() for name, _, value in fields}


def _sorts_faster_with_avx2() -> bool:
    """Tell whether the processor is a Zen 4 that offers both sorts."""
    processor = _describe_processor()
    if processor.get("vendor_id") != "AuthenticAMD" or processor.get("cpu family") != _FAMILY_OF_ZEN_4:
        return False
    flags = set(processor.get("flags", "").split())
    return "avx512f" in flags and flags >= _FLAGS_OF_AVX2_LEVEL


def avoid_slow_sort() -> None:
    """On Zen 4, have numpy use AVX2 at most once it is imported. A user's own choice stands, even an empty one."""
    if "numpy" in sys.modules or _ENABLE in os.environ or _DISABLE in os.environ:
        return
    if _sorts_faster_with_avx2():
        os.environ[_ENABLE] = _UP_TO_AVX2
        # Each numpy skips the names of the other versions, with a warning whose category varies too.
        warnings.filterwarnings("ignore", f"During parsing environment variable: '{_ENABLE}'")
