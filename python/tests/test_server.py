import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from support import AWKWARD, PROGRAM, TEST, TEXT, TEXTS, Server, command, failure, parse

ALL = {"tokenizer": "", "tagger": "", "parser": ""}


def multipart(fields):
    """The body and its type, as UDPipe's own client writes them."""
    parts = [
        b'--=b=\r\nContent-Type: text/plain; charset="utf-8"\r\nContent-Transfer-Encoding: 8bit\r\n'
        b'Content-Disposition: form-data; name="%s"\r\n\r\n%s\r\n' % (name.encode(), value.encode())
        for name, value in fields.items()
    ]
    return b"".join(parts) + b"--=b=--\r\n", 'multipart/form-data; boundary="=b="'


def held_request(server, body):
    """A connection whose request is admitted, and waits for its body."""
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST /process HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
    client.sendall(f"{head}Expect: 100-continue\r\nConnection: close\r\n\r\n".encode())
    assert client.recv(100).startswith(b"HTTP/1.1 100")
    return client


def test_models(server):
    assert json.loads(server.request("GET", "/models")[2]) == {
        "models": {"sample": ["tokenizer", "tagger", "parser"], "graph": ["parser"]},
        "default_model": "sample",
        "confidence": ["sample"],
    }


def test_the_built_in_model_and_a_folder(models):
    for options, names in [([], ["english"]), (["-m", models], ["graph", "sample"])]:
        with Server(*options) as server:
            assert sorted(json.loads(server.request("GET", "/models")[2])["models"]) == names


@pytest.mark.parametrize("text", [TEXT + " 1+1=2 & 50%", "", *AWKWARD])
def test_every_encoding_matches_the_command_line(server, model, text):
    fields = {"data": text, "input": "conllu", **ALL}
    for request in [
        ("GET", f"/process?{urlencode(fields)}"),
        ("POST", "/process", urlencode(fields)),
        ("POST", "/process?tokenizer&tagger&parser", urlencode({"data": text})),
        ("POST", "/process", *multipart(fields)),
    ]:
        status, headers, body = server.request(*request)
        assert (status, headers.get_content_type()) == (200, "application/json")
        answer = json.loads(body)
        assert (answer["model"], answer["result"]) == ("sample", parse(model, text))
        assert answer["acknowledgements"]


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"tokenizer": ""}, "--only tokenizer"),
        ({"tokenizer": "", "tagger": ""}, "--only tagger"),
        ({**ALL, "tokenizer": "presegmented;ranges"}, "--input lines --ranges"),
        ({**ALL, "tokenizer": "normalized_spaces"}, "--normalized-spaces"),
        ({**ALL, "parser": "beam_search=2;confidence"}, "--beam 2 --confidence"),
        ({"input": "horizontal", "tagger": "", "parser": ""}, "--input horizontal"),
        ({**ALL, "output": "plaintext"}, "--output text"),
        ({**ALL, "output": "svg"}, "--output svg"),
    ],
)
def test_options(server, model, fields, options):
    assert server.process(data=TEXT, **fields) == parse(model, TEXT, *options.split())


def test_only_the_steps_that_are_named_run(server, model, models):
    data = TEST.read_text(encoding="utf-8")
    assert server.process(data=data) == data
    retagged = parse(model, data, "--input", "conllu", "--retag", "--only", "tagger")
    assert server.process(data=data, tagger="") == retagged
    parsed = command("parse", "-m", models / "graph.dyp", TEST)
    assert server.process(data=data, model="graph", parser="") == parsed


@pytest.mark.parametrize(
    ("request_", "status", "reason"),
    [
        (("GET", "/process"), 400, "`data` is missing"),
        (("GET", "/process?data=a&data=b"), 400, "twice"),
        (("GET", "/process?data=caf%E9&tokenizer"), 400, "UTF-8 at byte offset 3"),
        (("GET", "/process?data=Raw+text"), 400, "line 1 of `data`"),
        (("GET", "/process?data=a&model=%3Cb%3E"), 400, "`<b>`; choose from sample, graph"),
        (("GET", "/process?data=a&model=graph&tokenizer"), 400, "no tokenizer"),
        (("GET", "/process?data=&model=graph&tagger"), 400, "no tagger"),
        (("GET", "/process?data=a&output=epe"), 400, "`epe`"),
        (("GET", "/process?data=a&tokenizer=range"), 400, "`range`"),
        (("GET", "/process?data=a&parser=beam_search=9999"), 400, "from 1 to 64"),
        (("POST", "/process", "tokenizer&data=" + "x" * 20_000), 400, "limit"),
        (("POST", "/process", "broken", "multipart/form-data; boundary=b"), 400, "multipart"),
        (("POST", "/process", "{}", "application/json"), 415, "application/json"),
        (("PUT", "/process"), 405, "POST"),
        (("GET", "/other"), 404, "/process"),
    ],
)
def test_refusals_give_a_reason(server, request_, status, reason):
    answer = server.request(*request_)
    assert (answer[0], answer[1].get_content_type()) == (status, "text/plain")
    assert reason in answer[2]


def test_concurrent_clients_get_their_own_answers(server, nlp):
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda text: server.process(data=text, **ALL), TEXTS * 3)
        assert list(answers) == [nlp(text).to_conllu() for text in TEXTS] * 3


def test_the_size_and_number_of_requests_are_limited(model):
    with Server("-m", model, "--max-body", 2000, "--max-requests", 1) as server:
        fields = {"data": "a " * 1000, **ALL}
        for body in [(urlencode(fields),), multipart(fields)]:
            status, _, reason = server.request("POST", "/process", *body)
            assert (status, "2000 bytes" in reason) == (413, True)
        with held_request(server, b"data=") as client:
            assert server.request("GET", "/process?data=")[0] == 429
            assert server.request("GET", "/models")[0] == 200
            client.sendall(b"data=")
            assert client.recv(100).startswith(b"HTTP/1.1 200")
        assert server.request("GET", "/process?data=")[0] == 200


def test_a_stalled_client_is_dropped(model):
    with Server("-m", model, "--timeout", 2) as server, held_request(server, b"data=") as client:
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as silent:
            assert silent.recv(100) == b""
        assert client.recv(100).startswith(b"HTTP/1.1 408")


def test_other_sites_are_let_in_only_on_request(server, model):
    assert "Access-Control-Allow-Origin" not in server.request("GET", "/models")[1]
    with Server("-m", model, "--allow-origin", "*") as public:
        assert public.request("GET", "/models")[1]["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_request_under_way_is_answered_before_shutdown(model, stop):
    body = urlencode({"data": TEXT, **ALL}).encode()
    with Server("-m", model) as server, held_request(server, body) as client:
        server.child.send_signal(stop)
        assert "finishing" in server.child.stderr.readline()
        client.sendall(body)
        answer = client.makefile("rb").read().partition(b"\r\n\r\n")[2]
        assert json.loads(answer)["result"] == parse(model, TEXT)
        assert server.child.wait(60) == 0


def test_it_refuses_to_start_with_a_reason(server, model):
    for options, reason in [
        (["--port", str(server.port)], "cannot listen"),
        (["-m", model], "two"),
    ]:
        status, message = failure(PROGRAM, "serve", "-m", model, *options)
        assert (status, reason in message) == (1, True)
