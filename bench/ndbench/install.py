"""Builds and installs what a contender needs, and gives the environment that it runs in."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent
CACHE = Path(os.environ["NDEXEC_BENCH_CACHE"])

CAFFE2_PACKAGES = "python=3.9 pytorch=1.10.*=cpu* numpy<1.24 protobuf<3.21 future six"
TENSORFLOW_PACKAGES = "tensorflow-cpu numpy<2.6"
"""TensorFlow 2.22 cannot be imported beside a later NumPy."""
THREAD_VARIABLES = [
    f"{prefix}_THREADS"
    for prefix in ("NDEXEC", "OMP_NUM", "MKL_NUM", "OPENBLAS_NUM", "NUMEXPR_NUM", "NUMEXPR_MAX")
]
AVX2_CAPS = {
    "NDEXEC_SIMD": "avx2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


@dataclass(frozen=True)
class Settings:
    """What all contenders of a run have in common."""

    library: Path
    threads: int
    simd: str


def launcher(contender: str, settings: Settings) -> tuple[str, dict[str, str]]:
    """The Python that runs a contender, and its environment variables."""
    python = sys.executable
    variables = {
        **os.environ,
        **dict.fromkeys(THREAD_VARIABLES, str(settings.threads)),
        **(AVX2_CAPS if settings.simd == "avx2" else {}),
        "NDEXEC_BENCH_LIBRARY": str(settings.library),
        "NDEXEC_BENCH_LOOPS": str(_loops(settings.simd)),
    }
    if contender == "caffe2":
        python = str(_conda("caffe2", CAFFE2_PACKAGES))
    elif contender == "tensorflow":
        python = str(_venv("tensorflow", TENSORFLOW_PACKAGES))
    elif contender == "nd4j":
        variables["CLASSPATH"] = _nd4j_classpath(settings.simd)
    return python, variables


def build_library() -> Path:
    _run("Building the library", "cargo", "build", "--release")
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/libndexec.so"


def cpu_field(name: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(":")[1].strip() for line in lines if line.startswith(name)), "")


def _run(progress: str, *command: str | Path) -> None:
    print(progress, file=sys.stderr)
    subprocess.run(command, cwd=ROOT, check=True, stdout=sys.stderr)


@cache
def _loops(simd: str) -> Path:
    source, library = BENCH / "c/loops.c", CACHE / f"loops-{simd}.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        flags = ["-O3", "-march=native", "-fopenmp", "-Wall", "-Wextra", "-shared", "-fPIC"]
        cap = ["-mno-avx512f"] if simd == "avx2" else []
        _run("Building the streaming loop", "cc", "-std=c23", *flags, *cap, source, "-o", library)
    return library


def _conda(name: str, packages: str) -> Path:
    path = CACHE / name / "bin/python"
    if not path.exists():
        create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge"]
        _run(f"Installing {name}", *create, "-p", CACHE / name, *packages.split())
    return path


def _venv(name: str, packages: str) -> Path:
    python, installed = CACHE / name / "bin/python", CACHE / name / "installed"
    if not installed.exists():
        _run(f"Installing {name}", sys.executable, "-m", "venv", "--clear", CACHE / name)
        _run(packages, python, "-m", "pip", "install", "-q", *packages.split())
        installed.touch()
    return python


def _nd4j_classpath(simd: str) -> str:
    system = "linux-arm64" if platform.machine() == "aarch64" else "linux-x86_64"
    flags = cpu_field("flags").split()
    if "avx512vl" in flags and simd != "avx2":
        classifier = f"{system}-avx512"
    else:
        classifier = f"{system}-avx2" if "avx2" in flags else system
    listing = CACHE / f"nd4j-{classifier}.classpath"
    if not listing.exists():
        properties = [f"-Dplatform={system}", f"-Dnd4j.classifier={classifier}"]
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
        _run("Installing ND4J", "mvn", "-q", "-B", "-f", BENCH / "pom.xml", *properties, *goal)
    return listing.read_text()
