"""Where a network runs."""

import torch

from model.errors import ScannerError


def pick_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA when there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
    except RuntimeError:
        raise ScannerError(f"unknown device {name!r}: use auto, cpu, cuda or cuda:N") from None
    if device.type != "cpu" and (device.type != "cuda" or (device.index or 0) >= torch.cuda.device_count()):
        raise ScannerError(f"this machine has no usable device {name!r}: use cpu")
    return device
