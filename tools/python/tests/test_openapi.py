"""The server's responses against its own openapi.json."""

import json
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from jsonschema import Draft202012Validator, ValidationError
from openapi_spec_validator import validate

import chomptb

# Each request, with its status and perhaps a body. WEIGHTED stands for the name of those rules.
CASES = [
    (200, "GET /healthz"),
    (200, "GET /v1/tables"),
    (200, "GET /v1/probe?position=3x12&moves=true&line=true"),
    (200, "GET /v1/probe?position=4,3,2,1&rules=crosses&moves=true&line=true"),
    (200, "GET /v1/probe?position=2x2&rules=WEIGHTED&moves=true&line=true"),
    (400, "GET /v1/probe?position=2,3"),
    (404, "GET /v1/probe?position=30x30"),
    (413, "GET /v1/probe?position=5000x1&moves=true"),
    (414, "GET /v1/probe?position=" + "1," * 40_000),
    (431, "GET /v1/probe?position=" + "1," * 60_000),
    (500, "GET /v1/probe?position=4x20&rules=bounded:3"),
    (200, "POST /v1/probe", '{"positions":["3x4",[2,3],"30x30",7],"moves":true,"line":true}'),
    (200, "POST /v1/probe?rules=crosses", '["3,2,2"]'),
    (400, "POST /v1/probe", "{}"),
    (404, "POST /v1/probe?rules=bounded:7", "[]"),
    (413, "POST /v1/probe", json.dumps([1] * 10_001)),
    (500, "POST /v1/probe?rules=bounded:3", '["4x20"]'),
    (200, "GET /v1/reply?position=1"),
    (200, "GET /v1/reply?position=3,2,2&rules=crosses&level=random&seed=1"),
    (400, "GET /v1/reply"),
    (404, "GET /v1/reply?position=30x30"),
    (500, "GET /v1/reply?position=4x20&rules=bounded:3"),
    (200, "GET /v1/game?position=2x3&played=1.2,2.1"),
    (200, "GET /v1/game?position=4,3,2&played=r2&rules=crosses"),
    (200, "GET /v1/game?position=2x2&played=2.1,1.1&rules=WEIGHTED"),
    (400, "GET /v1/game?position=2x3&played=1.1"),
    (404, "GET /v1/game?position=30x30"),
    (200, "GET /v1/puzzle?difficulty=hard&seed=1"),
    (400, "GET /v1/puzzle?difficulty=none"),
    (404, "GET /v1/puzzle?rules=bounded:7"),
    (200, "GET /v1/openings?box=8x10&multiple=true"),
    (200, "GET /v1/openings?box=3x3&rules=crosses"),
    (400, "GET /v1/openings?box=3"),
    (404, "GET /v1/openings?box=30x30"),
    (413, "GET /v1/openings?box=1x5000"),
    (500, "GET /v1/openings?box=4x20&rules=bounded:3"),
]


def closed(schema, is_part=False):
    """The schema, refusing every field that it does not name. A part of an `allOf`, or one that
    others refer to, is left open, as the whole that it is in is closed."""
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema) if is_part else {"unevaluatedProperties": False, **schema}
    if "properties" in schema:
        schema["properties"] = {name: closed(it) for name, it in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    for joiner in {"allOf", "oneOf", "anyOf"} & schema.keys():
        schema[joiner] = [closed(part, is_part=True) for part in schema[joiner]]
    return schema


class Client:
    def __init__(self, address):
        self.address = address
        self.spec = json.load(self.start("GET /openapi.json").getresponse())

    def start(self, request, body=None, headers=()):
        connection = HTTPConnection(self.address, timeout=60)
        connection.request(*request.split(" "), body, dict(headers))
        return connection

    def described(self, request, status):
        method, target = request.split(" ")
        path, _, query = target.partition("?")
        operation = self.spec["paths"][path][method.lower()]
        named = {parameter["name"] for parameter in operation.get("parameters", [])}
        assert {pair.split("=")[0] for pair in query.split("&") if pair} <= named
        response = operation["responses"][str(status)]
        shared = self.spec["components"]["responses"]
        return shared[response["$ref"].split("/")[-1]] if "$ref" in response else response

    def check_body(self, described, body):
        parts = self.spec["components"]["schemas"].items()
        schemas = {name: closed(schema, is_part=True) for name, schema in parts}
        schema = closed(described["content"]["application/json"]["schema"])
        Draft202012Validator({**schema, "components": {"schemas": schemas}}).validate(body)

    def check(self, request, connection):
        """The status and body of a response, which must be as described."""
        response = connection.getresponse()
        text, described = response.read(), self.described(request, response.status)
        assert all(response.getheader(name) for name in described.get("headers", []))
        if "content" not in described:
            assert text == b""
            return response.status, None
        assert response.getheader("Content-Type") == "application/json"
        self.check_body(described, json.loads(text))
        return response.status, json.loads(text)

    def ask(self, request, body=None):
        return self.check(request, self.start(request, body))


@contextmanager
def serving(root, directory, *flags):
    command = [root / "target/debug/chomptb", "serve", "--port", "0", "--dir", directory, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield Client(server.stderr.readline().split("//")[1].strip())
        finally:
            server.kill()


@pytest.fixture(scope="module")
def client(root, tmp_path_factory):
    path = tmp_path_factory.mktemp("served")
    (path / "weights.csv").write_text(f"{2**60 + 1},-{2**59 + 1}\n3,4")
    chomptb.generate("2x2", path, rules=f"weighted:{path / 'weights.csv'}")
    chomptb.generate("4x4", path, rules="crosses")
    chomptb.generate("3x12", path, half=True)
    for box in ("cells:12", "1x5000"):
        chomptb.generate(box, path, kinds="outcome")
    chomptb.generate("4x20", path, kinds="outcome", rules="bounded:3")
    file = path / "4x20.bounded-3.outcome.chomp"
    damaged = bytearray(file.read_bytes())
    damaged[150] ^= 1
    file.write_bytes(damaged)
    with serving(root, path, "--timeout", "3") as client:
        yield client


def test_the_description_is_valid_openapi(client):
    validate(client.spec)


def test_every_response_is_as_described(client):
    games = client.ask("GET /v1/tables")[1]["games"]
    weighted = next(game["rules"] for game in games if "weights" in game)
    for status, request, *body in CASES:
        found = client.ask(request.replace("WEIGHTED", weighted), *body)
        assert found[0] == status, (request[:80], found)
    answered = {request.split("?")[0] for status, request, *_ in CASES if status == 200}
    paths = client.spec["paths"]
    assert answered == {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    stalled = client.start("POST /v1/probe", "[", {"Content-Length": "9"})
    assert client.check("POST /v1/probe", stalled)[0] == 408


def test_a_field_that_is_not_described_is_seen(client):
    request = "GET /v1/probe?position=2x2&moves=true"
    body = client.ask(request)[1]
    body["moves"][0]["extra"] = 1
    with pytest.raises(ValidationError, match="Unevaluated"):
        client.check_body(client.described(request, 200), body)


def test_a_server_that_solves_is_as_described(root, tmp_path):
    with serving(root, tmp_path, "--solve", "--memory", "50MB") as client:
        assert client.ask("GET /v1/tables")[1]["solve"]["memory_bytes"] == 50_000_000
        results = client.ask("POST /v1/probe", '["24x24","2x30"]')[1]["results"]
        assert (results[0]["status"], results[1]["outcome"]) == (413, "N")
