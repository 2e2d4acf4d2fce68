"""Where torch runs. It is imported only to try a GPU, or when there is work for it."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from arborvec.errors import InputError
from arborvec.output import log

VARIABLE = "ARBORVEC_DEVICE"

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass
class _Choice:
    name: str
    used: bool = False


_choice: ContextVar[_Choice | None] = ContextVar("device", default=None)


@contextmanager
def on_device(name: str | None) -> Iterator[None]:
    """Encode, train and search exactly on this device. None leaves the choice as it is."""
    choice = None if name is None else _Choice(checked(name))
    token = _choice.set(choice or _choice.get())
    try:
        with memory_errors():
            yield
    finally:
        _choice.reset(token)
    if choice and choice.name != "cpu" and not choice.used:
        log.warning("Nothing ran on %s. It serves models, and --search exact.", name)


def takes_device(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a function on the device that its keyword argument `device` names."""

    @wraps(function)
    def placed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        name: Any = kwargs.get("device")
        with on_device(name):
            return function(*args, **kwargs)

    return placed


def named() -> str | None:
    """The device that the user asked for, if any, for work that is about to run on it."""
    if choice := _choice.get():
        choice.used = True
        return choice.name
    return checked(name) if (name := os.environ.get(VARIABLE)) else None


def chosen(*, or_mps: bool = False) -> str:
    """The named device, or else a GPU that works, or else the CPU."""
    return named() or _default(or_mps)


def checked(name: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise InputError(f"device is {name!r}. Choose from: cpu, cuda, cuda:N.")
    if name != "cpu" and (fault := _fault(name)):
        raise InputError(f"torch cannot use the device {name!r}: {fault}. Use --device cpu.")
    return name


@contextmanager
def memory_errors() -> Iterator[None]:
    """Turn torch's ways of running out of memory into plain errors."""
    try:
        yield
    except RuntimeError as error:
        if "torch" in sys.modules and "out of memory" in str(error):
            raise InputError("The GPU ran out of memory. Free it, or use --device cpu.") from error
        if "DefaultCPUAllocator" in str(error):
            raise MemoryError from error
        raise


@cache
def _default(or_mps: bool) -> str:
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": or_mps and torch.mps.is_available()}
    for name in filter(present.get, present):
        if not (fault := _fault(name)):
            return name
        log.warning("Using the CPU, since torch cannot use the GPU: %s.", fault)
    return "cpu"


def _fault(name: str) -> str | None:
    """Why a product fails there. `is_available` is also true of cards too old for torch's build."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
    except Exception as error:  # Its type depends on the build and on the driver.
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None
