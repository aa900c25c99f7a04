"""`veridical serve`."""

import argparse
import logging
import os
import socket
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veridical._cli.main import set_up_output
from veridical._cli.options import add_settings, settings_of
from veridical._errors import InputError
from veridical._pinned import pin
from veridical.guard.settings import Settings, refuse_empty_token
from veridical.perception.models.runtime import thread_budget

if TYPE_CHECKING:
    from uvicorn import Server

    from veridical.guard.engine import Engine
    from veridical.guard.upstreams import Upstream

_OPTIONS: dict[str, Any] = {
    "log_level": "warning",
    "access_log": False,
    # Idle connections outlast a load balancer's, so that we are never the first to close one.
    "timeout_keep_alive": 75,
    "http": "h11",  # httptools, taken wherever it is installed, puts no limit on a header's size.
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--upstream",
        required=True,
        metavar="U",
        help="a base URL, with or without /v1, or local[:MODEL] for the embedded VLM",
    )
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8080, help="default: %(default)s")
    parser.add_argument(
        "--workers", type=int, default=1, metavar="N", help="processes, each with its own models"
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    from veridical.guard.upstreams import local_model, open_upstream
    from veridical.server.workers import supervise

    settings = settings_of(args)
    refuse_empty_token(settings)
    if args.workers < 1 or (args.workers > 1 and local_model(args.upstream)):
        raise InputError("--workers must be 1 or more, and just 1 with the embedded VLM.")
    with _bind(args.host, args.port) as listener:  # First, so that a taken port fails at once.
        if args.workers == 1:
            engine = _engine(settings)
            upstream = open_upstream(args.upstream, settings)
            server = _server(engine, upstream, args.host)
            listener.listen(2048)
            _announce(upstream, args.host, listener)
            server.run([listener])
            return 0
        announce = partial(_announce, open_upstream(args.upstream, settings), args.host, listener)
        make_server = partial(_worker, settings, _files_of(settings), args.upstream, args.host)
        with tempfile.TemporaryDirectory() as folder:
            os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", folder)
            os.environ.setdefault("OMP_NUM_THREADS", str(thread_budget(args.workers)))
            supervise(make_server, listener, args.workers, announce)
    return 0


def _files_of(settings: Settings) -> dict[Path, bytes]:
    contents = {}
    for name, path in {"rules": settings.rules, "calibration": settings.calibration}.items():
        try:
            if path:
                contents[path] = path.expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}. Check {name}.") from error
    return contents


def _worker(settings: Settings, files: Mapping[Path, bytes], upstream: str, host: str) -> "Server":
    """It runs on what its parent read, however much later it starts."""
    from veridical.guard.upstreams import open_upstream

    set_up_output()
    pin(files)
    return _server(_engine(settings), open_upstream(upstream, settings), host)


def _engine(settings: Settings) -> "Engine":
    from veridical.guard.engine import Engine
    from veridical.server.tracing import start_tracing

    start_tracing()
    return Engine(settings)


def _server(engine: "Engine", upstream: "Upstream", host: str) -> "Server":
    from uvicorn import Config, Server

    from veridical.server.app import create_app
    from veridical.server.warming import warm

    warm(engine)
    return Server(Config(create_app(engine, upstream, host), **_OPTIONS))


def _announce(upstream: "Upstream", host: str, listener: socket.socket) -> None:
    logging.getLogger("veridical").info(
        "Guarding %s. Set your client's base_url to http://%s:%d/v1",
        upstream.name,
        f"[{host}]" if ":" in host else host,
        listener.getsockname()[1],
    )


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Unless the protocol is named, asyncio leaves Nagle's delay on.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # On Windows it would let two servers bind one port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise InputError(
            f"Can't listen on {host}:{port}: {getattr(error, 'strerror', error)}. "
            "Choose another --host or --port."
        ) from error
    return listener
