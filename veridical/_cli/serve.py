"""`veridical serve`."""

import argparse
import logging
import socket

from veridical._cli.options import add_settings, settings_of
from veridical._errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--upstream",
        required=True,
        metavar="U",
        help="a base URL, with or without /v1, or local[:MODEL] for the embedded VLM",
    )
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8080, help="default: %(default)s")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    import uvicorn

    from veridical.guard.engine import Engine
    from veridical.guard.upstreams import open_upstream
    from veridical.server.app import create_app

    settings = settings_of(args)
    with _bind(args.host, args.port) as listener:  # First, so that a taken port fails at once.
        upstream = open_upstream(args.upstream, settings.device)
        engine = Engine(settings)
        engine.load()
        config = uvicorn.Config(create_app(engine, upstream), log_level="warning", access_log=False)
        host = f"[{args.host}]" if ":" in args.host else args.host
        listener.listen(config.backlog)
        logging.getLogger("veridical").info(
            "Guarding %s. Set your client's base_url to http://%s:%d/v1",
            upstream.name,
            host,
            listener.getsockname()[1],
        )
        uvicorn.Server(config).run([listener])
    return 0


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Unless the protocol is named, asyncio leaves Nagle's delay on.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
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
