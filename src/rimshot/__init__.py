"""Computational humor. Public names load on first use, so importing the package costs nothing."""

from importlib import import_module

import lazy_loader

__version__ = "0.1.0"

# The public names are those that `__init__.pyi` imports, and the function and result of each entry in `commands.py`.
_from_stub, _, _STUB_NAMES = lazy_loader.attach_stub(__name__, __file__)


def _declared() -> dict[str, str]:
    """Return the module of each name that an entry declares."""
    commands = import_module("rimshot.commands").COMMANDS.values()
    return {name: command.module for command in commands for name in (command.function, command.result)}


def __getattr__(name: str) -> object:
    if name == "__all__":
        # The reference follows this order: functions, then classes.
        return sorted({*_STUB_NAMES, *_declared()}, key=lambda public: (public[0].isupper(), public))
    if name in _STUB_NAMES:
        value = _from_stub(name)
    elif not name.startswith("_") and name in _declared():
        value = getattr(import_module(f"rimshot.{_declared()[name]}"), name)
    else:
        raise AttributeError(f"module 'rimshot' has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
