"""What a record says about the machine, and what it must not."""

import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

_LIBRARIES = "ernbench numpy scipy numba scikit-learn torch tslearn aeon fdasrsf fdars".split()  # noqa: SIM905
_PATH = re.compile(r"""(?<=["'])/[^"'\n]*/|(?<![\w.>/:])/(?:[^\s"'/]+/)+""")


@cache
def cpu_model() -> str:
    """The CPU's name with its family and model, since a virtual machine often hides the rest."""
    if sys.platform == "darwin":  # where `platform` calls every Apple chip "arm"
        return _output("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()
    info = Path("/proc/cpuinfo")
    if not info.exists():
        return platform.processor() or platform.machine()
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", info.read_text(), re.MULTILINE))
    if "model name" not in fields or "cpu family" not in fields:
        return fields.get("model name", platform.machine())
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


@cache
def versions() -> dict[str, str]:
    installed = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.version(name)
    return installed


@cache
def gpus() -> list[str]:
    """The CUDA devices that this process may hand out."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None:
        return [device for device in visible.split(",") if device]
    if not shutil.which("nvidia-smi"):
        return []
    return re.findall(r"^GPU (\d+):", _output("nvidia-smi", "-L"), re.MULTILINE)


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def memory(root: Path = Path("/")) -> int:
    """The bytes that this process may use: the machine's, or less in a container or under Slurm."""
    limits = [psutil.virtual_memory().total]
    cgroups = root / "proc/self/cgroup"
    lines = cgroups.read_text().splitlines() if cgroups.exists() else []
    for line in lines:
        _, controllers, path = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroups 1 and 2
        for group in (Path(path), *Path(path).parents):
            with suppress(OSError, ValueError):  # no such file, or no limit
                file = root / "sys/fs/cgroup" / controllers / group.relative_to("/") / name
                limits.append(int(file.read_text()))
    return min(limits)


def scrub(text: str) -> str:
    """Cut absolute paths down to their last part, and take out the host's name."""
    text = _PATH.sub("", text.replace(f"{Path.home()}/", "/home/"))
    host = platform.node()
    return text.replace(host, "<host>") if len(host) > 3 else text
