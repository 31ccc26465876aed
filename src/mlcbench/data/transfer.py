"""One file over HTTP: retried, resumed where it was cut, and as patient as the server asks."""

import re
import time
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

PAUSES = (1.0, 4.0)  # seconds before each further attempt. They start anew whenever the file has grown.
LONGEST_WAIT = 300  # seconds; an address that asks for more is given up
TIMEOUT = 30  # seconds of silence
_CHUNK = 2**16
_PASSING_FAULTS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # and any of the server's own


class TransferFailed(Exception):
    """The address did not give the whole file. The message says why."""


def transfer(url: str, path: Path) -> None:
    """Write what `url` holds to `path`, or raise TransferFailed."""
    path.write_bytes(b"")
    version: dict[str, str] = {}
    pauses, furthest = iter(PAUSES), 0
    while True:
        try:
            return _request(url, path, version)
        except requests.HTTPError as error:
            assert error.response is not None
            status, wait = error.response.status_code, _retry_after(error.response)
            cause = f"HTTP {status}" + (f", retry after {wait:,.0f} s" if wait else "")
            if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                path.write_bytes(b"")
            elif (status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _PASSING_FAULTS) or (
                wait > LONGEST_WAIT
            ):
                raise TransferFailed(cause) from None
        except requests.RequestException as error:
            cause, wait = _innermost(error), 0
        if (size := path.stat().st_size) > furthest:
            pauses, furthest = iter(PAUSES), size
        if (pause := next(pauses, None)) is None:
            raise TransferFailed(cause)
        time.sleep(max(pause, wait))


def _request(url: str, path: Path, version: dict[str, str]) -> None:
    """Ask for what `path` lacks. `version` keeps the header that ties the rest to the same file."""
    start = path.stat().st_size
    # Ranges count the bytes as sent, so the server must not compress them on the way.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} | version if start else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        total = int(length) if (length := response.headers.get("Content-Length", "")).isdecimal() else None
        if response.status_code == HTTPStatus.PARTIAL_CONTENT:
            span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
            if not span or int(span[1]) > start:
                path.write_bytes(b"")
                raise requests.ConnectionError("it sent another part of the file than was asked for")
            start, total = int(span[1]), int(span[2])
        else:
            start, tag = 0, response.headers.get("ETag", "W/")  # a weak tag may not guard a range
            tag = response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
            version.clear()
            version.update({"If-Range": tag} if tag else {})
        progress = tqdm(desc=path.name, total=total, initial=start, unit="B", unit_scale=True, disable=None)
        with progress, path.open("r+b") as file:
            file.truncate(file.seek(start))
            for chunk in response.iter_content(_CHUNK):
                progress.update(file.write(chunk))
            if total and file.tell() < total:
                raise requests.ConnectionError(f"it sent {file.tell():,} of {total:,} bytes")


def _retry_after(response: requests.Response) -> float:
    """The seconds that the server asks us to wait, given as a number or as a date."""
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _innermost(error: BaseException) -> str:
    """The first of the errors that the HTTP libraries wrap around each other."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
