import http.client
import json
import re
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from support import (
    AWKWARD,
    FRENCH,
    PROGRAM,
    ROOT,
    TEST,
    TEXT,
    TEXTS,
    TRAIN,
    Server,
    command,
    failure,
    parse,
)

OLD_MODEL = min((ROOT / "tests/fixtures/models").rglob("*.dyp"))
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
    head = f"POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    client.sendall(f"{head}Expect: 100-continue\r\nConnection: close\r\n\r\n".encode())
    assert client.recv(100).startswith(b"HTTP/1.1 100")
    return client


def unread_answer(server):
    """A connection whose answer has begun, and is far too large for the system's buffers."""
    client = socket.socket()
    client.settimeout(60)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", server.port))
    body = urlencode({"data": "a b c d e\n" * 10_000, "input": "horizontal", "output": "html"})
    head = f"POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    client.sendall((head + body).encode())
    assert client.recv(100, socket.MSG_PEEK).startswith(b"HTTP/1.1 200")
    return client


def ask(server, headers, method="GET", path="/process?data=a&tokenizer"):
    """The answer to a request with these headers, in which PORT stands for the server's."""
    connection = server.connect()
    headers = {name: value.replace("PORT", str(server.port)) for name, value in headers.items()}
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def test_models(server):
    assert json.loads(server.request("GET", "/models")[2]) == {
        "models": {"sample": ["tokenizer", "tagger", "parser"], "graph": ["parser"]},
        "default_model": "sample",
        "confidence": ["sample"],
    }


def test_the_built_in_model_and_a_folder(models):
    for options, names in [
        ([], ["english"]),
        (["-m", "english", "-m", models], ["english", "graph", "sample"]),
    ]:
        with Server(*options) as server:
            assert sorted(json.loads(server.request("GET", "/models")[2])["models"]) == names


def test_a_folder_without_models_does_not_hide_the_built_in_model(tmp_path, monkeypatch):
    (tmp_path / "english").mkdir()
    monkeypatch.chdir(tmp_path)
    with Server("-m", "english") as server:
        assert list(json.loads(server.request("GET", "/models")[2])["models"]) == ["english"]


def test_other_languages_need_a_named_model():
    fields = {"data": " ".join(FRENCH * 4), **ALL}
    with Server() as server:
        status, _, reason = server.request("POST", "/process", urlencode(fields))
        assert (status, "no model was named" in reason) == (422, True)
        assert server.process(model="english", **fields)


def test_a_model_is_found_by_name_prefix_or_language(tmp_path):
    for name in ["czech-pdt-2.5", "czech-pdt", "fr_sequoia-ud", "got"]:
        shutil.copy(OLD_MODEL, tmp_path / f"{name}.dyp")
    files = [tmp_path / f"{name}.dyp" for name in ["czech-pdt-2.5", "czech-pdt", "fr_sequoia-ud"]]
    files += ["english", tmp_path / "got.dyp"]
    with Server(*(part for file in files for part in ["-m", file])) as server:
        for wanted, found in {
            "czech-pdt": "czech-pdt",
            "czech cs ces cze": "czech-pdt-2.5",
            "fr_sequoia fr fra fre french": "fr_sequoia-ud",
            "en eng": "english",
            "gothic": "got",
        }.items():
            for name in wanted.split():
                answer = server.request("GET", f"/process?data=&model={name}")[2]
                assert json.loads(answer)["model"] == found
        for name in ["czech-pd", "de", "engl"]:
            assert server.request("GET", f"/process?data=&model={name}")[0] == 400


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
        ({**ALL, "parser": "no_constraints"}, "--no-constraints"),
        ({"input": "horizontal", "tagger": "", "parser": ""}, "--input horizontal"),
        ({"tokenizer": "", "tagger": "none", "parser": "none"}, "--only tokenizer"),
        ({"input": "tokenizer", "output": "conllu=v2"}, "--only tokenizer"),
        ({"input": "tokenizer=presegmented"}, "--input lines --only tokenizer"),
        ({**ALL, "output": "plaintext"}, "--output text"),
        ({**ALL, "output": "svg"}, "--output svg"),
    ],
)
def test_options(server, model, fields, options):
    assert server.process(data=TEXT, **fields) == parse(model, TEXT, *options.split())


def test_joint_segmentation_gives_only_the_columns_asked_for(server, tmp_path):
    path = tmp_path / "joint.dyp"
    command("train", TRAIN, "-o", path, "--epochs", "2", "--set", "joint_segmentation=true")
    text = " ".join(TEXTS[:20]).replace(".", "").lower()
    with Server("-m", path) as joint:
        full = joint.process(data=text, **{**ALL, "tokenizer": "joint_with_parsing"})
        bare = joint.process(data=text, tokenizer="joint_with_parsing")
    assert full == parse(path, text)
    assert bare == re.sub(r"(?m)^(\d+\t[^\t]*)(\t[^\t]*){6}", r"\1" + "\t_" * 6, full)
    answer = server.request("GET", "/process?data=a&tokenizer=joint_with_parsing")[2]
    assert "without joint segmentation" in json.loads(answer)["warnings"][0]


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
        (("GET", "/process?data=&model=graph&parser=beam_search=2"), 400, "`beam_search` needs"),
        (("GET", "/process?tokenizer&data=1%09a" + "%09_" * 8), 400, "with no tokenizer"),
        (("GET", "/process?data=a&output=epe"), 400, "`epe`"),
        (("GET", "/process?data=a&output=vertical=v1"), 400, "vertical=paragraphs"),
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


def test_a_warning_names_its_line(server):
    answer = json.loads(server.request("GET", "/process?data=1%09a" + "%09_" * 8)[2])
    assert answer["warnings"][0].startswith("line 1 of `data`: no blank line")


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


def test_a_refusal_reaches_a_client_that_is_still_sending(model):
    fields = {"data": "a " * (10 << 20)}
    with Server("-m", model, "--max-body", 2000) as server:
        assert server.request("POST", "/process", *multipart(fields))[0] == 413
        chunks = (b"a" * (1 << 20) for _ in range(20))
        assert server.request("POST", "/process", chunks)[0] == 413
        assert server.request("POST", "/other", *multipart(fields))[0] == 404


def test_an_unread_answer_counts_as_a_request(model):
    with Server("-m", model, "--max-requests", 1) as server, unread_answer(server) as client:
        assert server.request("GET", "/process?data=")[0] == 429
        response = http.client.HTTPResponse(client)
        response.begin()
        assert json.load(response)["result"].count("<figure") == 10_000
        assert server.request("GET", "/process?data=")[0] == 200


def test_a_client_that_hardly_reads_is_dropped(model):
    options = "-m", model, "--max-requests", 1, "--timeout", 1
    with Server(*options) as server, unread_answer(server) as client:
        with pytest.raises(ConnectionResetError):
            for _ in range(600):
                client.recv(4096)
                time.sleep(0.1)
        assert server.request("GET", "/process?data=")[0] == 200


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Referer": "https://other.example/page"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "other.example:PORT"}, 403),
        ({"Host": "other.example:PORT", "Origin": "http://other.example:PORT"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "0.0.0.0:PORT"}, 403),
        ({}, 200),
        ({"Origin": "http://127.0.0.1:PORT"}, 200),
        ({"Referer": "http://127.0.0.1:PORT/"}, 200),
        ({"Host": "LOCALHOST:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:PORT"}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.example"}, 200),
    ],
)
def test_other_sites_are_refused(server, method, headers, status):
    response = ask(server, headers, method)
    assert (response.status, response.getheader("Access-Control-Allow-Origin")) == (status, None)
    assert (b"--allow-origin" in response.read()) == (status == 403)


def test_other_sites_may_link_to_the_page_but_not_list_the_models(server):
    assert ask(server, {"Sec-Fetch-Site": "cross-site"}, path="/").status == 200
    assert ask(server, {"Sec-Fetch-Site": "cross-site"}, path="/models").status == 403


def test_other_sites_are_let_in_by_name(model):
    sites = "--allow-origin", "HTTPS://A.example:443/", "--allow-origin", "http://b.example:81"
    with Server("-m", model, *sites) as server:
        for origin in ["https://a.example", "http://b.example:81"]:
            response = ask(server, {"Origin": origin, "Sec-Fetch-Site": "cross-site"})
            assert response.status == 200
            assert response.getheader("Access-Control-Allow-Origin") == origin
        for origin in ["http://a.example", "http://b.example", "https://a.example.c.example"]:
            assert ask(server, {"Origin": origin}).status == 403
        assert ask(server, {"Host": "a.example"}).status == 200
    with Server("-m", model, "--allow-origin", "*") as server:
        response = ask(server, {"Origin": "null", "Host": "c.example"})
        assert (response.status, response.getheader("Access-Control-Allow-Origin")) == (200, "*")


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
