"""Workers on a Ray cluster, behind plain futures. A worker that dies is replaced."""

import logging
import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple
from unittest.mock import patch

from veridical._errors import InputError, MissingExtraError, ModelError, VeridicalError

_ATTEMPTS = 4


class _Job(NamedTuple):
    result: Future[Any]
    arguments: tuple[Any, ...]
    deaths: int = 0


class WorkerError(VeridicalError):
    """One piece of work ended every worker that took it."""


def require_ray() -> None:
    if not find_spec("ray"):
        raise MissingExtraError(
            "Ray needs the 'ray' extra. In the Veridical folder, run: pip install \".[ray]\""
        )


@contextmanager
def cluster() -> Iterator[Any]:
    """The cluster at `RAY_ADDRESS`, or else one of our own that reaches no other host."""
    require_ray()
    if not (address := os.environ.get("RAY_ADDRESS")):
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Loopback, on any system.
    import ray

    if ray.is_initialized():
        yield ray
        return
    quiet = {"log_to_driver": False, "logging_level": logging.ERROR}
    if address:
        try:
            ray.init(address, **quiet)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"Can't join the Ray cluster at RAY_ADDRESS: {error}") from error
    else:
        # Even with the dashboard and usage reports off, that server asks cloud metadata hosts.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init("local", include_dashboard=False, **quiet)
    try:
        yield ray
    finally:
        ray.shutdown()


class _Worker:
    """Made at the first call, so that a model that won't load is an error of that call."""

    def __init__(self, make: Callable[[], Callable[..., Any]]) -> None:
        self._make = make
        self._work: Callable[..., Any] | None = None

    def ready(self) -> None:
        pass

    def call(self, *arguments: Any) -> Any:
        self._work = self._work or self._make()
        return self._work(*arguments)


class Pool:
    def __init__(self, make: Callable[[], Callable[..., Any]], workers: int, gpus: int) -> None:
        """Each worker calls `make` once, and what it gives for each piece of work."""
        import ray

        kind = ray.remote(num_cpus=1, num_gpus=gpus, max_restarts=-1)(_Worker)
        if gpus and not ray.cluster_resources().get("GPU"):
            raise InputError("device is 'cuda', but the Ray cluster has no GPU.")
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._actors = [kind.remote(make) for _ in range(workers)]
        self._is_closed = False
        for actor in self._actors:
            threading.Thread(target=self._feed, args=(actor,), daemon=True).start()

    def submit(self, *arguments: Any) -> Future[Any]:
        result: Future[Any] = Future()
        self._jobs.put(_Job(result, arguments))
        return result

    def close(self) -> None:
        import ray

        self._is_closed = True
        for actor in self._actors:
            self._jobs.put(None)
            ray.kill(actor)

    def _feed(self, actor: Any) -> None:
        failure = _once_ready(actor)
        while (job := self._jobs.get()) and not self._is_closed:
            if job.deaths or job.result.set_running_or_notify_cancel():
                if failure:
                    job.result.set_exception(failure)
                elif not self._do(actor, job):
                    failure = _once_ready(actor)

    def _do(self, actor: Any, job: _Job) -> bool:
        """False if the worker died. Any other may take its work: its own node may be gone."""
        import ray

        try:
            job.result.set_result(result_of(actor.call.remote(*job.arguments)))
        except ray.exceptions.RayTaskError as error:
            job.result.set_exception(error.cause)
        except ray.exceptions.RayError:
            if job.deaths + 1 < _ATTEMPTS:
                self._jobs.put(job._replace(deaths=job.deaths + 1))
            else:
                job.result.set_exception(WorkerError(f"A worker died on it {_ATTEMPTS} times."))
            return False
        except Exception as error:
            job.result.set_exception(error)
        return True


def _once_ready(actor: Any) -> ModelError | None:
    """Waits, so that a worker for which the cluster has no room takes no work."""
    try:
        result_of(actor.ready.options(max_task_retries=-1).remote())
    except Exception as error:  # Also when the pool was closed meanwhile.
        return ModelError(f"A Ray worker didn't start. Is Veridical on every node? {error}")
    return None


def result_of(reference: Any) -> Any:
    return reference.future().result()


def beside_us(kind: type, *arguments: Any) -> Any:
    """An actor on this process's own node, for what keeps a file here."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    remote = ray.remote(num_cpus=0, scheduling_strategy=here, max_restarts=-1, max_task_retries=-1)
    return remote(kind).remote(*arguments)
