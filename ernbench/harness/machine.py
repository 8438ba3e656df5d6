"""What a record says about the machine, and what it must not."""

import os
import platform
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

_LIBRARIES = "ernbench numpy scipy numba scikit-learn torch tslearn fdasrsf fdars".split()  # noqa: SIM905
_PATH = re.compile(r"""(?<=["'])/[^"'\n]*/|(?<![\w.>/:])/(?:[^\s"'/]+/)+""")


@cache
def cpu_model() -> str:
    """The CPU's name with its family and model, since a virtual machine often hides the rest."""
    if not (info := Path("/proc/cpuinfo")).exists():
        return platform.processor() or platform.machine()
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", info.read_text(), re.MULTILINE))
    if "model name" not in fields or "cpu family" not in fields:
        return fields.get("model name", platform.machine())
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


@cache
def gpus() -> list[str]:
    """The CUDA devices that this process may hand out."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [device for device in visible.split(",") if device]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return re.findall(r"^GPU (\d+):", listing.stdout, re.MULTILINE)


def scrub(text: str) -> str:
    """Cut absolute paths down to their last part, and take out the host's name."""
    text, host = _PATH.sub("", text.replace(f"{Path.home()}/", "/home/")), platform.node()
    return text.replace(host, "<host>") if len(host) > 3 else text
