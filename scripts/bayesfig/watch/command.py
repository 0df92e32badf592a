"""The command line of `bayesfig watch`."""

import argparse
import os
import webbrowser
from contextlib import closing, suppress

from bayesfig.build.request import DEFAULT_CONFIG, Request
from bayesfig.watch.server import Server
from bayesfig.workflow import pool

HIGHEST_PORT = 65_535


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bayesfig watch", description="Rebuild what changes at each save, and keep the open gallery up to date."
    )
    parser.add_argument("--configfile", default=DEFAULT_CONFIG)
    parser.add_argument("-c", "--cores", type=int, default=os.cpu_count(), help="by default, all")
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1; by default, any that is free")
    parser.add_argument("--open", action="store_true", help="open the gallery in a browser")
    options = parser.parse_args(arguments)
    if options.cores < 1:
        parser.error("--cores must be at least 1")
    if not 0 <= options.port <= HIGHEST_PORT:
        parser.error(f"--port must be at most {HIGHEST_PORT}, and not negative")
    return options


def main(arguments: list[str]) -> None:
    """Watch until Ctrl-C."""
    options = _parse(arguments)
    request = Request.for_file(options.configfile)
    with Server(options.port) as server, suppress(KeyboardInterrupt), closing(pool):
        pool.shelter()  # After Ctrl-C, a worker is needed to write the gallery.
        pool.start_early()
        from bayesfig.watch.session import Session  # The worker's imports overlap these.

        print(f"The gallery is at {server.address}\nWatching {request.path} and its files. Ctrl-C stops.", flush=True)
        if options.open:
            webbrowser.open(server.address)
        with closing(Session(request, server, options.cores)) as session:
            session.watch()
