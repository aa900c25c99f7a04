"""Who may call the proxy."""

import json
import os
import socket
from types import SimpleNamespace

import openai
import pytest
import uvicorn
from starlette.testclient import TestClient
from websockets import InvalidStatus

from tests.apis import chat
from tests.fakes import Scripted, closed_port, engine_seeing, scene, serving
from veridical import Settings, VeridicalError
from veridical._cli import serve
from veridical._cli.main import main
from veridical.server import warming
from veridical.server.app import create_app

JOKE = chat.arguments("Tell me a joke.", None)


def status_of(headers, listening_on="127.0.0.1", **settings):
    upstream = Scripted("Ha.")
    app = create_app(engine_seeing(scene(), **settings), upstream, listening_on)
    client = TestClient(app, base_url="http://127.0.0.1:8080")
    reply = client.post("/v1/chat/completions", json=JOKE, headers=headers)
    assert bool(upstream.requests) == reply.is_success
    assert reply.status_code != 403 or "allow_hosts" in reply.json()["error"]["message"]
    return reply.status_code


@pytest.mark.parametrize(
    ("headers", "on_loopback", "on_all_addresses"),
    [
        ({}, 200, 200),
        ({"host": "localhost:8080"}, 200, 200),
        ({"host": "[::1]:8080"}, 200, 200),
        ({"origin": "http://localhost:3000"}, 200, 200),
        ({"host": "guard.example"}, 403, 200),
        ({"host": "localhost.page.example"}, 403, 200),
        ({"host": "192.0.2.7:8080", "origin": "http://192.0.2.7:8080"}, 403, 200),
        ({"origin": "https://page.example"}, 403, 403),
        ({"origin": "null"}, 403, 403),
        ({"origin": "http://127.0.0.1.page.example"}, 403, 403),
        ({"origin": "http://[broken"}, 403, 403),
        ({"host": "page.example:8080", "origin": "http://page.example:8080"}, 403, 403),
    ],
)
def test_with_no_token_a_foreign_page_is_refused(headers, on_loopback, on_all_addresses):
    assert status_of(headers) == status_of(headers, "localhost") == on_loopback
    assert status_of(headers, "0.0.0.0") == on_all_addresses


@pytest.mark.parametrize(
    ("allowed", "origin", "status"),
    [
        ("app.example", "https://app.example:8443", 200),
        ("other.example, APP.example", "https://app.example", 200),
        ("https://app.example/", "https://app.example", 200),
        ("app.example:443", "https://app.example", 200),
        ("app.example:8443", "https://app.example", 403),
        ("app.example", "https://my-app.example", 403),
        ("app.example", "https://sub.app.example", 403),
    ],
)
def test_allow_hosts_names_origins_whole(allowed, origin, status):
    assert status_of({"origin": origin}, allow_hosts=allowed) == status


def test_allow_hosts_names_a_host_too():
    assert status_of({"host": "guard.example:8080"}, allow_hosts=["guard.example"]) == 200


def test_allow_hosts_has_no_wildcard():
    with pytest.raises(VeridicalError, match=r"allow_hosts.*no \*"):
        Settings(allow_hosts="*")


def test_with_a_token_only_the_token_counts():
    foreign = {"origin": "https://page.example", "host": "page.example"}
    assert status_of(foreign | {"x-veridical-token": "t"}, token="t\n") == 200
    assert status_of({"x-veridical-token": ""}, token="t") == 401


@pytest.mark.parametrize("route", ["GET /metrics", "POST /veridical/check", "DELETE /api/delete"])
def test_every_route_but_health_is_closed_to_a_foreign_page(route):
    app = create_app(engine_seeing(scene()), Scripted())
    client = TestClient(app, base_url="http://page.example")
    assert client.request(*route.split()).status_code == 403
    assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize("token", ["", " ", "\n"])
@pytest.mark.parametrize("form", ["variable", "flag", "file"])
def test_an_empty_token_starts_no_proxy(form, token, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: pytest.fail("It started."))
    (config := tmp_path / "v.toml").write_text(f'token = """{token}"""')
    if form == "variable":
        monkeypatch.setenv("VERIDICAL_TOKEN", token)
    flags = {"variable": [], "flag": [f"--token={token}"], "file": [f"--config={config}"]}[form]
    with closed_port() as url:
        assert main(["serve", f"--upstream={url}", "--port=0", *flags]) == 2
    assert "is empty" in capsys.readouterr().err


def test_an_empty_variable_does_not_stop_a_program_that_serves_nothing(monkeypatch):
    monkeypatch.setenv("VERIDICAL_TOKEN", "")
    assert Settings().token is None


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 403), ("0.0.0.0", 200)])
def test_serve_tells_each_worker_its_host_and_settings(workers, host, status, monkeypatch):
    apps = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(serve, "_engine", lambda settings: engine_seeing(scene(), **dict(settings)))
    monkeypatch.setattr(warming, "warm", lambda _: None)
    monkeypatch.setattr(socket.socket, "listen", lambda *_: None)
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, _: apps.append(server.config.app))
    monkeypatch.setattr("veridical.server.workers.supervise", lambda make, *_: make().run(None))
    flags = [f"--host={host}", f"--workers={workers}", "--allow-hosts=a.example,b.example"]
    with closed_port() as url:
        assert main(["serve", f"--upstream={url}", "--port=0", *flags]) == 0
    case = {"question": "Tell me a joke.", "answer": "Ha."}
    for name, expected in [("b.example", 200), ("c.example", status)]:
        reply = TestClient(apps[0]).post(f"http://{name}/veridical/check", json=case)
        assert reply.status_code == expected


@pytest.mark.parametrize(("system", "is_reused"), [("posix", True), ("nt", False)])
def test_a_port_is_shared_with_no_other_server_on_windows(system, is_reused, monkeypatch):
    monkeypatch.setattr(serve, "os", SimpleNamespace(name=system))
    with serve._bind("127.0.0.1", 0) as listener:
        assert bool(listener.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) == is_reused


def test_the_responses_websocket_is_refused_by_name():
    with serving(create_app(engine_seeing(scene()), Scripted())) as url:
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="key")
        with pytest.raises(InvalidStatus) as caught, client.responses.connect():
            pass
    reply = caught.value.response
    assert reply.status_code == 400
    assert "WebSocket mode" in json.loads(reply.body)["error"]["message"]
