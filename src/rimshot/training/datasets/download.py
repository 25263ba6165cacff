"""Downloading a public set into the cache: from pinned addresses, checked, converted, and whole or not at all."""

import csv
import gzip
import logging
import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rimshot.errors import Fix, RimshotError
from rimshot.models.cache import cached_folder
from rimshot.system import cache_folder
from rimshot.training.datasets.convert import CONVERTERS, Files

PINS = Path(__file__).with_name("originals.tsv")
# Raise the number when a pin or a converter changes, so that filled caches are not taken for current.
_FOLDER_IN_CACHE = "data-1"
_TIMEOUT_SECONDS = 30
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Original:
    """A published file. Its set's converter knows it as `name`, and `size` is in bytes."""

    name: str
    size: int
    sha256: str
    address: str


class DownloadFailed(RimshotError):
    """An original could not be had from its `address`."""

    def __init__(self, address: str, reason: str) -> None:
        remedy = "Run again to continue, or name a folder of the sets with {} (see docs/data.md)."
        super().__init__(f"Could not download {address} ({reason}).", remedy, Fix("data", "DIR"))
        self.address = address


def downloads_folder() -> Path:
    """Return the data folder in the cache, which holds the sets that have been downloaded so far."""
    return cache_folder() / _FOLDER_IN_CACHE


def originals_of(name: str) -> list[Original]:
    """Return the files that the set `name`, such as "text/pqa_humor", is made from."""
    with PINS.open(encoding="utf-8", newline="") as file:
        pins = [pin for pin in csv.DictReader(file, delimiter="\t") if pin["set"] == name]
    return [Original(pin["name"], int(pin["size"]), pin["sha256"], pin["address"]) for pin in pins]


def download(name: str) -> Path:
    """Return the cache's folder of the set `name`, which is downloaded unless it is there."""
    return cached_folder(f"{_FOLDER_IN_CACHE}/{name}", partial(_build, name))


def _build(name: str, folder: Path) -> None:
    # The originals outlast a failed run, so that the next one need not start again.
    scratch = downloads_folder() / f"{name}.partial"
    originals = _retrieve_all(name, scratch)
    for file_name, content in CONVERTERS[name](originals).items():
        path = folder / file_name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    shutil.rmtree(scratch)


def _retrieve_all(name: str, scratch: Path) -> Files:
    from tqdm import tqdm

    originals = originals_of(name)
    size = sum(original.size for original in originals)
    _log.info("Downloading %s (%.1f MB)", name, size / 1e6)
    scratch.mkdir(exist_ok=True)
    files = {}
    # With disable=None, the bar shows only on a terminal.
    with tqdm(desc=name, total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        for original in originals:
            files[original.name] = _retrieve(original, scratch).read_bytes()
            bar.update(original.size)
    return files


def _retrieve(original: Original, scratch: Path) -> Path:
    import pooch
    import requests

    address = original.address
    mirror = os.environ.get("RIMSHOT_DATA_MIRROR")
    if mirror:
        address = f"{mirror.rstrip('/')}/{address.removeprefix('https://')}"
    pooch.get_logger().setLevel(logging.WARNING)  # or it prints two lines for each file
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=2**16)
    try:
        return Path(pooch.retrieve(address, original.sha256, original.sha256, scratch, downloader=downloader))
    except requests.RequestException as error:
        raise DownloadFailed(address, _cause_of(error)) from error
    except ValueError as error:  # how pooch reports a wrong checksum
        raise DownloadFailed(address, f"what arrived lacks the pinned SHA-256 sum {original.sha256}") from error


def _cause_of(error: OSError) -> str:
    from requests import exceptions

    match error:
        case exceptions.HTTPError(response=response) if response is not None:
            return f"the server answered {response.status_code} {response.reason}"
        case exceptions.Timeout():
            return f"no answer in {_TIMEOUT_SECONDS} seconds"
        case exceptions.SSLError():
            return "no secure connection; REQUESTS_CA_BUNDLE names the certificates to trust"
        case exceptions.ProxyError():
            return "the proxy cannot be reached"
        case exceptions.ConnectionError():
            return "no connection to the server"
        case exceptions.ChunkedEncodingError():
            return "the transfer broke off"
        case _:
            return str(error)
