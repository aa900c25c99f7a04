"""The proxy as a Ray Serve application: `serve run veridical.ray:app upstream=URL`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from veridical._cluster import require_ray
from veridical._errors import InputError
from veridical.guard.checks.own import load_check
from veridical.guard.engine import Engine
from veridical.guard.settings import (
    Settings,
    for_another_process,
    load_settings,
    refuse_empty_token,
)
from veridical.guard.upstreams import local_model, open_upstream
from veridical.guard.upstreams.remote import Remote
from veridical.server.app import create_app
from veridical.server.tracing import start_tracing
from veridical.server.warming import warm

__all__ = ["app"]

# Ray's own limit is 5, and a request spends nearly all its time waiting for the upstream.
_MAX_ONGOING_REQUESTS = 512


def app(args: Mapping[str, Any]) -> Any:
    """`args` has `upstream`, and may have `replicas`, `config` and any setting but `token`."""
    require_ray()
    from ray import serve

    flags = dict(args)
    upstream, config = flags.pop("upstream", None), flags.pop("config", None)
    replicas = str(flags.pop("replicas", 1))
    if not upstream or not (replicas.isdecimal() and int(replicas)):
        raise InputError("Give upstream=URL, and for more than one replica, replicas=N.")
    if "token" in flags:
        raise InputError("Ray stores and shows its arguments. Set VERIDICAL_TOKEN on each node.")
    if not local_model(upstream):
        Remote(upstream)  # A wrong address is reported here, and not in a replica's log.
    settings = load_settings(Path(config) if config else None, flags)
    refuse_empty_token(settings)
    for path in settings.checks:
        load_check(path)
    values, needs_token = for_another_process(settings), settings.token is not None

    def build() -> Any:
        own = Settings(**values)
        refuse_empty_token(own)
        if needs_token and own.token is None:  # Or this replica would let anyone in.
            raise InputError("The proxy has a token. Set VERIDICAL_TOKEN on each node.")
        start_tracing()
        warm(engine := Engine(own))
        host = serve.context._get_global_client().http_config.host  # No public call gives it.
        return create_app(engine, open_upstream(upstream, own), host or "")

    return serve.deployment(
        serve.ingress(build)(),
        name="veridical",
        num_replicas=int(replicas),
        max_ongoing_requests=_MAX_ONGOING_REQUESTS,
        ray_actor_options={"num_cpus": 1, "num_gpus": int(settings.device == "cuda")},
        logging_config={"enable_access_log": False},  # Some APIs put the key in the query.
    ).bind()
