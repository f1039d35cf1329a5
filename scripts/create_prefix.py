"""Creates a conda prefix from conda-forge with py-rattler, for machines that have no conda installer."""

import argparse
import asyncio
import os
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def create(prefix: Path, packages: list[str]) -> None:
    """Solves for `packages` on this machine, and installs them in `prefix`."""
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


def main() -> None:
    """Runs the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("packages", nargs="+")
    arguments = parser.parse_args()
    asyncio.run(create(arguments.prefix, arguments.packages))
    # An ordinary exit often crashes: rattler's threads call into the interpreter while it shuts down.
    os._exit(0)


if __name__ == "__main__":
    main()
