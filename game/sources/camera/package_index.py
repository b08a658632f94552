"""Downloads from the package index that pip or uv is configured to use. Neither needs to be installed."""

import configparser
import logging
import os
import ssl
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import httpx2
from platformdirs import site_config_dir, user_config_path
from unearth import Link, PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import PyPIClient

from recognizer.errors import InputError, make_file_error

DEFAULT_INDEX_URL = "https://pypi.org/simple"
TIMEOUT_S = 30.0
MAX_WHEEL_BYTES = 200 * 2**20
PIP_SECTIONS = ("global", "install", "download")  # in order of increasing precedence
TRUE_VALUES = ("1", "true", "yes", "on")

logging.getLogger("unearth").addHandler(logging.NullHandler())  # failures are reported through `InputError`


@dataclass(frozen=True)
class IndexConfiguration:
    """Where packages come from, in the terms of pip's options.

    Attributes:
        index_urls: Simple-API indexes, in the order in which they are tried.
        find_links: Directories or pages of wheels, which are tried before the indexes.
        trusted_hosts: Hosts that need no valid HTTPS.
        ca_bundle: A file of certificate authorities to trust in addition to the system's.
        client_certificate: A PEM file with a client certificate and its key.
        proxy: A proxy URL, which overrides the proxy environment variables.
    """

    index_urls: tuple[str, ...]
    find_links: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    ca_bundle: str | None = None
    client_certificate: str | None = None
    proxy: str | None = None


def load_index_configuration() -> IndexConfiguration:
    """Combine pip's and uv's configuration. PyPI is included only if neither replaces or disables it.

    Raises:
        InputError: If a configuration file is invalid.
    """
    pip_options = _read_pip_options()
    tools = (pip_options, _read_uv_options())

    def list_values(key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for options in tools for value in options.get(key, "").split()))

    has_index = not any(value.lower() in TRUE_VALUES for value in list_values("no-index"))
    index_urls = (*list_values("extra-index-url"), *(list_values("index-url") or [DEFAULT_INDEX_URL]))
    return IndexConfiguration(
        index_urls if has_index else (),
        tuple(map(os.path.expanduser, list_values("find-links"))),
        list_values("trusted-host"),
        pip_options.get("cert"),
        pip_options.get("client-cert"),
        pip_options.get("proxy"),
    )


def download_wheel(requirement: str, file: IO[bytes], report_fraction: Callable[[float], None]) -> None:
    """Write a wheel of `requirement`, for any platform, from the first configured source that has one.

    Args:
        requirement: A pinned requirement, such as `name==1.0`.
        file: Receives the wheel.
        report_fraction: Called with the downloaded fraction. An exception that it raises cancels the download.

    Raises:
        InputError: If the configuration is invalid, no source has the wheel, or the transfer fails.
    """
    configuration = load_index_configuration()
    with _open_client(configuration) as client:
        link = _find_wheel(requirement, configuration, client)
        try:
            with client.stream("GET", link.normalized) as response:
                if not response.is_success:
                    raise InputError(f"{_get_origin(link.url)} answered with HTTP status {response.status_code}")
                total_bytes = int(response.headers.get("Content-Length", 0)) or MAX_WHEEL_BYTES
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > MAX_WHEEL_BYTES:
                        raise InputError(f"{link.filename} is larger than {MAX_WHEEL_BYTES // 2**20} MB")
                    report_fraction(min(file.tell() / total_bytes, 1.0))
        except httpx2.HTTPError as error:
            raise InputError(f"the transfer from {_get_origin(link.url)} failed ({error})") from error


@contextmanager
def _open_client(configuration: IndexConfiguration) -> Iterator[PyPIClient]:
    try:
        ssl_context = httpx2.create_ssl_context()
        if configuration.ca_bundle:
            ssl_context.load_verify_locations(Path(configuration.ca_bundle).expanduser())
        if configuration.client_certificate:
            ssl_context.load_cert_chain(Path(configuration.client_certificate).expanduser())
        client = PyPIClient(
            trusted_hosts=configuration.trusted_hosts,
            verify=ssl_context,
            proxy=configuration.proxy,
            timeout=TIMEOUT_S,
            follow_redirects=True,
        )
    except (ssl.SSLError, OSError, ValueError, ImportError) as error:  # a SOCKS proxy raises `ImportError`
        raise InputError(f"the configured certificate or proxy is unusable ({error})") from error
    client.auth = MultiDomainBasicAuth(prompting=False, index_urls=configuration.index_urls)
    with client:
        yield client


def _find_wheel(requirement: str, configuration: IndexConfiguration, client: PyPIClient) -> Link:
    sources = [("find_links", url) for url in configuration.find_links]
    sources += [("index_urls", url) for url in configuration.index_urls]
    failures = []
    for source_kind, url in sources:
        options: dict[str, Any] = {"session": client, source_kind: [url]}
        try:
            finder = PackageFinder(ignore_compatibility=True, only_binary=[":all:"], **options)
            packages = finder.find_matches(requirement, allow_yanked=True)
            if links := [package.link for package in packages if package.link.is_wheel]:
                return min(links, key=lambda link: "manylinux" not in link.filename)  # the smallest builds
            failures.append(f"{_get_origin(url)} does not offer {requirement}")
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            failures.append(f"{_get_origin(url)} cannot be reached ({error})")
    raise InputError(failures[-1] if failures else "the package index is disabled by the `no-index` option")


def _get_origin(url: str) -> str:
    """Return the host of `url`, or else `url` itself. Credentials and tokens in a path must not be displayed."""
    return url.partition("://")[2].partition("/")[0].rpartition("@")[2] or url


def _read_pip_options() -> dict[str, str]:
    """Return pip's options by their long name, from its files and then its environment variables."""
    parser = configparser.RawConfigParser()
    for path in _list_pip_files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeDecodeError) as error:
            raise make_file_error(path, "is not a valid pip configuration file") from error
    items = [item for section in PIP_SECTIONS if parser.has_section(section) for item in parser.items(section)]
    items += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {key.lower().replace("_", "-"): value for key, value in items if value}


def _list_pip_files() -> list[Path]:
    """Return the paths of pip's configuration files, in order of increasing precedence."""
    explicit_file = os.environ.get("PIP_CONFIG_FILE")
    if explicit_file == os.devnull:
        return []
    is_windows = sys.platform == "win32"
    directories = [*map(Path, site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)), Path("/etc")]
    if not (explicit_file and Path(explicit_file).exists()):
        directories += [Path.home() / ("pip" if is_windows else ".pip")]
        directories += [Path.home() / ".config" / "pip"] if sys.platform == "darwin" else []
        directories += [user_config_path("pip", appauthor=False, roaming=True)]
    paths = [directory / ("pip.ini" if is_windows else "pip.conf") for directory in (*directories, Path(sys.prefix))]
    return [*paths, Path(explicit_file)] if explicit_file else paths


def _read_uv_options() -> dict[str, str]:
    """Return uv's options under pip's names, from its files and then its environment variables."""
    options: dict[str, str] = {}
    for path in filter(Path.is_file, _list_uv_files()):
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8"))
            options |= _convert_uv_table(table | table.get("pip", {}))
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise make_file_error(path, "is not a valid uv configuration file") from error
    for key, names in {
        "index-url": ("UV_DEFAULT_INDEX", "UV_INDEX_URL"),
        "extra-index-url": ("UV_INDEX", "UV_EXTRA_INDEX_URL"),
        "trusted-host": ("UV_INSECURE_HOST",),
    }.items():
        if values := [value for name in names for value in os.environ.get(name, "").split()]:
            options[key] = " ".join(map(_resolve_named_index, values))
    if find_links := os.environ.get("UV_FIND_LINKS"):
        options["find-links"] = find_links.replace(",", " ")
    return options


def _list_uv_files() -> list[Path]:
    """Return the paths of uv's system and user configuration files, in order of increasing precedence."""
    if explicit_file := os.environ.get("UV_CONFIG_FILE"):
        return [Path(explicit_file)]
    if os.environ.get("UV_NO_CONFIG", "").lower() in TRUE_VALUES:
        return []
    if sys.platform == "win32":
        directories = [os.environ.get("PROGRAMDATA", ""), os.environ.get("APPDATA", "")]
    else:
        system_directories = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
        directories = ["/etc", *reversed(system_directories), os.environ.get("XDG_CONFIG_HOME") or "~/.config"]
    return [Path(directory, "uv", "uv.toml").expanduser() for directory in directories if directory]


def _convert_uv_table(table: Mapping[str, Any]) -> dict[str, str]:
    values = {
        "index-url": [table["index-url"]] if "index-url" in table else [],
        "extra-index-url": list(table.get("extra-index-url", [])),
        "find-links": list(table.get("find-links", [])),
        "trusted-host": table.get("allow-insecure-host", []),
        "no-index": ["true"] if table.get("no-index") else [],
    }
    for index in table.get("index", []):
        key = "index-url" if index.get("default") else "extra-index-url"
        if index.get("default") or not index.get("explicit"):
            url = _add_uv_credentials(index.get("name", ""), index["url"])
            values["find-links" if index.get("format") == "flat" else key].append(url)
    return {key: " ".join(items) for key, items in values.items() if items}


def _resolve_named_index(value: str) -> str:
    """Return the URL of `value`, which uv accepts as either `URL` or `NAME=URL`."""
    name, separator, url = value.partition("=")
    return _add_uv_credentials(name, url) if separator and "/" not in name else value


def _add_uv_credentials(index_name: str, url: str) -> str:
    prefix = "UV_INDEX_" + "".join(letter if letter.isalnum() else "_" for letter in index_name.upper())
    username, password = (os.environ.get(f"{prefix}_{suffix}", "") for suffix in ("USERNAME", "PASSWORD"))
    return str(httpx2.URL(url).copy_with(username=username, password=password)) if username or password else url
