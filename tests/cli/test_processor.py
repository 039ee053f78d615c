"""The command keeps numpy from AVX-512 on Zen 4, and nowhere else. The processors' descriptions are faked."""

import os
import subprocess
import sys
import warnings
from types import SimpleNamespace

import pytest

from reportgen import processor

AVX2 = "fpu sse2 ssse3 fma sse4_1 sse4_2 movbe popcnt avx f16c abm bmi1 avx2 bmi2"
AVX512 = AVX2 + " avx512f avx512dq avx512cd avx512bw avx512vl"
ZEN_4 = ("AuthenticAMD", 25, AVX512)


def describe(folder, vendor, family, flags):
    one = f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: 17\nflags\t\t: {flags}\npower management:\n\n"
    path = folder / "cpuinfo"
    path.write_text(f"processor\t: 0\n{one}processor\t: 1\n{one}")
    return path


@pytest.fixture
def environment_after(monkeypatch):
    def after(cpuinfo, modules=(), **environment):
        monkeypatch.setattr(processor, "_CPUINFO", cpuinfo)
        monkeypatch.setattr(processor, "os", SimpleNamespace(environ=environment))
        monkeypatch.setattr(processor, "sys", SimpleNamespace(modules=modules))
        with warnings.catch_warnings():
            processor.avoid_slow_sort()
        return environment

    return after


@pytest.mark.parametrize(
    ("description", "is_set"),
    [
        pytest.param(ZEN_4, True, id="Zen 4"),
        pytest.param(("AuthenticAMD", 25, AVX2), False, id="Zen 3"),
        pytest.param(("AuthenticAMD", 26, AVX512), False, id="Zen 5"),
        pytest.param(("GenuineIntel", 6, AVX512), False, id="Intel"),
        pytest.param(("AuthenticAMD", 25, AVX512.replace(" f16c", "")), False, id="a hidden feature"),
    ],
)
def test_only_zen_4_gets_the_setting(environment_after, tmp_path, description, is_set):
    assert bool(environment_after(describe(tmp_path, *description))) == is_set


def test_a_system_that_describes_no_processor_is_left_alone(environment_after, tmp_path):
    assert environment_after(tmp_path / "absent") == {}


def test_a_process_that_has_loaded_numpy_is_left_alone(environment_after, tmp_path):
    assert environment_after(describe(tmp_path, *ZEN_4), modules=["numpy"]) == {}


@pytest.mark.parametrize("name", ["NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"])
@pytest.mark.parametrize("value", ["", "AVX512_ICL"])
def test_the_users_own_choice_stands(environment_after, tmp_path, name, value):
    assert environment_after(describe(tmp_path, *ZEN_4), **{name: value}) == {name: value}


COMMAND = """
import contextlib, pathlib, sys
from reportgen import processor
from reportgen.cli.main import main
processor._CPUINFO = pathlib.Path(sys.argv[1])
sys.argv[1:] = ["--version"]
with contextlib.suppress(SystemExit):
    main()
from numpy.lib.introspect import opt_func_info
print(*{each["current"] for function in opt_func_info().values() for each in function.values()})
"""


HAS_AVX2 = set(processor._describe_processor().get("flags", "").split()) >= set(AVX2.split())


@pytest.mark.skipif(not HAS_AVX2, reason="needs Linux and a processor with AVX2")
def test_the_commands_numpy_stops_at_avx2_without_a_warning(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NPY_")}
    command = [sys.executable, "-W", "error::ImportWarning", "-c", COMMAND, describe(tmp_path, *ZEN_4)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    in_use = done.stdout.splitlines()[-1]
    assert "AVX2" in in_use or "X86_V3" in in_use
    assert "AVX512" not in in_use
    assert "X86_V4" not in in_use
    assert done.stderr == ""
