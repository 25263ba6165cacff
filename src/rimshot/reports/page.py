"""Filling a template. Everything is escaped, and a page may load nothing from elsewhere."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rimshot.clock import clock


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"clock": clock, "link": lambda name: "./" + quote(name, safe="", errors="replace")}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
