"""The model file: arrays as safetensors, and everything else as JSON in its header."""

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
        temporary.write_bytes(save(arrays, {"ernbench": header}))


def read(path: Path) -> dict[str, Any]:
    """What `write` stored. No code in the file can run."""
    try:
        with safe_open(path, "np") as file:

            def decode(value: dict[str, Any]) -> Any:
                return file.get_tensor(value["__array__"]) if "__array__" in value else value

            metadata = file.metadata() or {}
            content = json.loads(metadata["ernbench"], object_hook=decode)
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not an ernbench model, or is damaged ({error}).") from None
    return content
