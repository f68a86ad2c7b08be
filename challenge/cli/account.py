"""The settings that submit and fetch share: each is a flag, or else a variable."""

from __future__ import annotations

import argparse
import os

from ..formats.errors import KitError
from ..website.client import Client

RETIRED = (
    "the website has retired this route along with the tile game, so it may not answer. "
    "To enter, upload the zip that pack writes; docs/submitting.md has the steps"
)


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="the address of the website's API (SAC_URL)")
    parser.add_argument("--key", help="the API's public key (SAC_KEY)")


def setting(args: argparse.Namespace, name: str) -> str:
    variable = f"SAC_{name.upper()}"
    if value := getattr(args, name) or os.environ.get(variable):
        return str(value)
    raise KitError(f"give --{name}, or set {variable}")


def client_of(args: argparse.Namespace) -> Client:
    return Client(setting(args, "url"), setting(args, "key"))
