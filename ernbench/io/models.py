"""The model file: arrays as safetensors, and everything else as JSON in its header."""

import hashlib
import json
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ernbench.support import InputError, replacing


def write(path: Path, content: dict[str, Any]) -> None:
    """Store nested dicts and lists of plain values and arrays."""
    arrays: dict[str, np.ndarray] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, timedelta | np.timedelta64):
            return f"{np.timedelta64(value, 'us').astype(int)}us"
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Path):
            return str(value)
        if not hasattr(value, "__array__"):
            raise TypeError(f"A {type(value).__name__} cannot be saved; use arrays and numbers.")
        key = str(len(arrays))
        arrays[key] = np.array(value, order="C")
        return {"__array__": key}

    header = json.dumps(content, default=encode)
    with replacing(path) as temporary:
        temporary.write_bytes(save(arrays, {"ernbench": header, "sha256": _digest(header, arrays)}))


def read(path: Path) -> dict[str, Any]:
    """What `write` stored. No code in the file can run. Formats 1 and 2 have no checksum."""
    try:
        with safe_open(path, "np") as file:
            metadata, arrays = (
                file.metadata() or {},
                {key: file.get_tensor(key) for key in file.offset_keys()},
            )

        def decode(value: dict[str, Any]) -> Any:
            return arrays[value["__array__"]] if "__array__" in value else value

        header = metadata["ernbench"]
        content = json.loads(header, object_hook=decode)
        if (content["format"] == 3 or "sha256" in metadata) and metadata["sha256"] != _digest(
            header, arrays
        ):
            raise ValueError("its checksum is wrong")
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not an ernbench model, or is damaged ({error}).") from None
    return content


def _digest(header: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(header.encode())
    for key, array in sorted(arrays.items()):
        digest.update(f"{key} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
