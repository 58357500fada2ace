"""Tokens, cookies, other sites, TLS, and requests that are malformed, huge or slow."""

import contextlib
import re
import socket
from urllib.parse import urlsplit

import pytest
from conftest import PATIENCE_SECONDS
from network import make_certificate
from serving import JOBS, OWN, TOKEN, Server

LIST = f"{JOBS}/list"


def connect(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), timeout=PATIENCE_SECONDS)


def test_every_route_refuses_a_missing_wrong_or_weak_token(server, rowcall):
    reader = rowcall.json("tokens", "create", "reader", "--read-only")["token"]
    routes = server.get(f"{OWN}/routes")["routes"]
    open_api = {route["path"] for route in routes if route["access"] == "open" and route["path"].startswith("/api")}
    signed = "/api/2.0/sql/statements/{id}/result/chunks/{index}/data"
    assert open_api == {signed, *(f"{OWN}/{name}" for name in ("health", "sign-in", "sign-in/start", "sign-in/finish"))}
    for route in routes:
        method, path = route["method"], re.sub(r"{[^}]+}", "1", route["path"])
        changes = method not in ("GET", "HEAD") and path != f"{OWN}/session"
        if changes or "/secrets/" in path or ("/statements" in path and route["path"] != signed):
            assert route["access"] == "full", route
        if route["access"] == "open":
            continue
        assert [server.request(method, path, token).status_code for token in (False, TOKEN + "x")] == [401, 401], route
        assert (server.request(method, path, reader).status_code == 403) == (route["access"] == "full"), route
        server.http.cookies.clear()
    assert server.request("GET", "/api/2.0/unknown", False).status_code == 401


def test_the_first_token_is_made_shown_once_and_stored_hashed(rowcall):
    server = Server(rowcall, token=None)
    token = server.token = server.announced["token"]
    server.get(LIST)
    server.stop()
    assert not any(token.encode() in file.read_bytes() for file in rowcall.folder.rglob("*") if file.is_file())
    server.token = None
    server.start()
    assert (server.announced["token"], server.request("GET", LIST, token).status_code) == (None, 200)
    rowcall("tokens", "revoke", rowcall.json("tokens", "list")[0]["name"])
    assert server.request("GET", LIST, token).status_code == 401


def test_a_browser_signs_in_once(server, rowcall):
    token = rowcall.json("tokens", "create", "browser")["token"]
    cookie = server.request("POST", f"{OWN}/session", token).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and token not in cookie
    server.stop()
    server.start()

    def status(method, path, **headers):
        return server.request(method, path, False, headers).status_code

    assert status("GET", LIST) == 200
    origins = [{}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": server.url}]
    assert [status("POST", f"{JOBS}/create", **origin) for origin in origins] == [403, 403, 403, 200]
    rowcall("tokens", "revoke", "browser")
    assert status("GET", LIST) == 401
    server.request("POST", f"{OWN}/session")
    kept = "; ".join(f"{name}={value}" for name, value in server.http.cookies.items())
    assert [status("DELETE", f"{OWN}/session", Origin=server.url), status("GET", LIST, Cookie=kept)] == [200, 401]


def test_only_known_host_names_are_answered(rowcall):
    server = Server(rowcall, "--allow-host", "jobs.test")
    names = {"localhost:80": 200, "[::1]:80": 200, "JOBS.test": 200, "other.test": 403, "127.0.0.1.other.test": 403}
    assert {name: server.request("GET", LIST, headers={"Host": name}).status_code for name in names} == names


def test_beyond_loopback_needs_tls_or_a_flag_and_a_long_token(rowcall):
    assert "TLS_REQUIRED" in rowcall("serve", "--host", "0.0.0.0", status=2).stderr
    flags = ["--host", "0.0.0.0", "--allow-plain-http"]
    assert "WEAK_TOKEN" in rowcall("serve", *flags, env={"ROWCALL_TOKEN": "short"}, status=2).stderr
    assert "no.pem" in rowcall("serve", "--tls-cert", "no.pem", "--tls-key", "no.key", status=2).stderr


def test_tls(rowcall):
    certificate, key = make_certificate(rowcall.folder, "server")
    server = Server(rowcall, "--tls-cert", certificate, "--tls-key", key)
    server.http.verify = str(certificate)
    assert server.url.startswith("https://")
    assert "Secure" in server.request("POST", f"{OWN}/session").headers["Set-Cookie"]
    server.stop()


def test_a_bad_request_names_its_fault(server):
    cases = {
        '{"job_id": 1,}': "body:1:14",
        "[]": "must be an object",
        "{}": "'job_id' is missing",
        '{"job_id": 1.5}': "'job_id' must be a whole number, but it is 1.5",
        '{"job_id": 99999999999999999999}': "'job_id' must be a whole number",
        '{"job_id": 1, "only": "a"}': "'only' must be a list",
        '{"job_id": 1, "only": ["a", 2]}': "'only[1]' must be a string",
        '{"job_id": 1, "job_parameters": {"a": []}}': "'job_parameters.a' must be a string",
        '{"job_id": 1, "queue": {"enabled": "maybe"}}': "'queue.enabled' must be true or false",
        '{"a":' * 100_000: "limit of 100",
    }
    for body, said in cases.items():
        assert said in server.call("POST", f"{JOBS}/run-now", 400, data=body)["message"]
    assert "'limit' must be at most 100" in server.get(LIST, 400, limit=101)["message"]
    assert server.call("POST", f"{JOBS}/create", 400, data=b'{"name": "\xff"}')["error_code"] == "MALFORMED_REQUEST"


def test_a_long_path_is_answered(server):
    assert [server.request("GET", "/api/" + "x/" * size).status_code for size in (4000, 5000)] == [501, 414]


def test_an_error_never_holds_a_phrase_that_makes_the_sdk_retry(server):
    assert "Unexpected error" not in server.post(f"{JOBS}/run-now", 400, job_id="Unexpected error")["message"]


@pytest.mark.parametrize(("token", "status"), [(TOKEN, b"413"), ("wrong", b"401")])
def test_a_huge_body_is_refused_before_it_is_sent(server, token, status):
    head = f"POST {JOBS}/create HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    with connect(server) as connection:
        connection.sendall(f"{head}Content-Length: 999999999999\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_a_chunked_body_has_the_same_limit(server):
    chunks = (b" " * 2**20 for _ in range(33))
    assert "32 MiB" in server.call("POST", f"{JOBS}/create", 413, data=chunks)["message"]


def test_a_trickling_client_is_cut_off_and_holds_up_nobody(server):
    with connect(server) as connection, pytest.raises(OSError):
        connection.sendall(b"GET / HTTP/1.1\r\nSlow: ")
        connection.settimeout(0.5)
        for _ in range(PATIENCE_SECONDS * 2):
            server.get(LIST)
            connection.sendall(b"x")
            with contextlib.suppress(TimeoutError):
                connection.recv(100)
