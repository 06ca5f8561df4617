import socket

import pytest

from evidence.errors import InputError
from evidence.web import sign_in
from evidence.web.settings import Settings
from evidence.web.site import reader, writer

PASSWORD = "correct horse battery"
DESCRIBE = "/effect/describe?name=typeface"


def addresses(visitor):
    """An address for every route, so that a new one cannot be left unguarded."""
    app = visitor.client.application
    parts = {"number": 1, "key": "k", "name": "trail", "action": "retract", "filename": "icon.svg"}
    for rule in app.url_map.iter_rules():
        values = parts | {"format": "svg" if "figure" in rule.rule else "csv"}
        values["kind"] = "results" if "results" in rule.rule else "report"
        yield rule, rule.build({name: values[name] for name in rule.arguments})[1]


@pytest.mark.parametrize("host", ["localhost:8421", "127.0.0.1:9", "[::1]:8421", "LOCALHOST"])
def test_loopback_names_are_answered(visitor, host):
    assert visitor.client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"]
)
def test_other_hosts_learn_nothing(visitor, host):
    for address in ("/", "/no-such-page"):
        response = visitor.client.get(address, headers={"Host": host})
        assert response.status_code == 400
        assert "evidence.db" not in response.text


def test_a_shared_server_answers_to_its_own_names_only():
    settings = Settings(host="0.0.0.0", names=("Lab.example",), password=PASSWORD)
    assert all(map(settings.answers_to, ["lab.example", "192.0.2.1", socket.gethostname().lower()]))
    assert not any(map(settings.answers_to, ["other.example", "x.lab.example", ""]))


@pytest.mark.parametrize(
    "settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"names": ("lab.example",)}]
)
@pytest.mark.parametrize("read_only", [False, True])
def test_off_loopback_needs_a_password(settings, read_only):
    with pytest.raises(InputError, match="need a password"):
        Settings(**settings, read_only=read_only)


@pytest.mark.parametrize("password", ["", "short"])
def test_a_password_must_be_worth_having(password):
    with pytest.raises(InputError, match="at least 10"):
        Settings(password=password)


def test_nothing_is_shown_before_signing_in(sample, serve):
    visitor = serve(password=PASSWORD)
    for rule, address in addresses(visitor):
        if rule.endpoint not in ("static", "stylesheet", "sign_in.sign_in"):
            for method in rule.methods & {"GET", "POST"}:
                response = visitor.client.open(address, method=method)
                assert response.location.startswith("/sign-in"), address
    assert "evidence.db" not in visitor.open("/").text


def test_signing_in_leads_to_the_page_that_was_wanted(sample, serve):
    visitor = serve(password=PASSWORD)
    visitor.open("/effect?name=typeface")
    assert "not the password" in visitor.press("Sign in", password="é" * 12).text
    assert visitor.press("Sign in", password=PASSWORD).url.endswith("/effect?name=typeface")
    visitor.open("/history")
    visitor.press("Sign out")
    assert "/sign-in" in visitor.open("/").url


@pytest.mark.parametrize("wanted", ["//other", "/%5Cother", "https://other.example", "/%09/other"])
def test_signing_in_never_leads_elsewhere(visitor, wanted):
    assert visitor.client.get(f"/sign-in?next={wanted}").location == "/"


def test_guessing_is_slowed(sample, serve, monkeypatch):
    visitor = serve(password=PASSWORD)
    visitor.open("/")
    for _ in range(sign_in.GUESSES_A_MINUTE):
        assert visitor.press("Sign in", password="a wrong guess").status == 403
    assert visitor.press("Sign in", password=PASSWORD).status == 429
    later = sign_in.time.monotonic() + 61
    monkeypatch.setattr(sign_in.time, "monotonic", lambda: later)
    assert visitor.press("Sign in", password=PASSWORD).status == 200


def test_with_a_password_an_entry_needs_a_name(sample, serve):
    visitor = serve(password=PASSWORD)
    visitor.open(DESCRIBE)
    visitor.press("Sign in", password=PASSWORD)
    assert "Your name is missing" in visitor.press("Save", description="new").text
    visitor.press("Save", author="Lab manager")
    assert "Lab manager" in visitor.open("/history").text
    assert visitor.open(DESCRIBE).value("author") == "Lab manager"


@pytest.mark.parametrize(
    ("token", "headers", "saved"),
    [
        (True, {"Sec-Fetch-Site": "same-origin"}, True),
        (True, {"Origin": "http://localhost"}, True),
        (True, {"Sec-Fetch-Site": "cross-site"}, False),
        (True, {"Sec-Fetch-Site": "same-site"}, False),
        (True, {"Origin": "http://localhost:3000"}, False),
        (True, {"Origin": "null"}, False),
        (False, {}, False),
        (False, {"Sec-Fetch-Site": "same-origin"}, False),
    ],
)
def test_a_form_must_come_from_these_pages(visitor, sample, token, headers, saved):
    own = visitor.open(DESCRIBE).value("token")
    data = {"description": "changed", "token": own if token else ""}
    response = visitor.client.post(DESCRIBE, data=data, headers=headers)
    assert response.status_code == (303 if saved else 403)
    assert (sample.effect("typeface").description == "changed") == saved


def test_a_form_outlives_a_restart(visitor, sample, serve):
    restarted = serve()
    restarted.page = visitor.open(DESCRIBE)
    assert restarted.press("Save", description="kept").status == 403
    restarted.press("Send it again")
    assert sample.effect("typeface").description == "kept"


def test_read_only_pages_change_nothing_and_offer_nothing(sample, serve):
    visitor, before = serve(read_only=True), sample.provenance()
    with visitor.client.session_transaction() as session:
        session["token"] = "token"
    for rule, address in addresses(visitor):
        if "POST" in rule.methods and not rule.endpoint.startswith("sign_in"):
            response = visitor.client.post(address, data={"token": "token", "reason": "x"})
            assert (response.status_code, "read-only: the" in response.text) == (403, True)
    for address in ("/", "/effect?name=typeface", "/result/1", "/entry/1"):
        page = visitor.open(address)
        assert page.status == 200
        offered = " ".join(href for _, href in page.links)
        assert not any(w in offered for w in ("/log", "/upload", "amend", "retract", "undo"))
    assert sample.provenance() == before


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(
    ("method", "ledger"), [("POST", reader), ("PUT", reader), ("GET", reader), ("GET", writer)]
)
def test_a_new_route_can_write_only_through_the_writer_and_never_when_read_only(
    sample, serve, read_only, method, ledger
):
    client = serve(read_only=read_only).client

    @client.application.route("/new", methods=[method])
    def new():
        return ledger().effect("typeface", description="changed").effect

    with client.session_transaction() as session:
        session["token"] = "token"
    response = client.open("/new", method=method, data={"token": "token"})
    saved = ledger is writer and not read_only
    assert (response.status_code == 200) == saved
    assert (sample.effect("typeface").description == "changed") == saved


def test_a_file_beyond_the_limit_is_refused(sample, serve):
    visitor = serve(upload_megabytes=1)
    visitor.open("/upload")
    page = visitor.press("Show the preview", file=("big.csv", b"0" * 1_100_000))
    assert page.status == 413
    assert "up to 1 MB" in page.text


@pytest.mark.parametrize("address", ["/", "/missing", "/figure/trail/svg?effect=typeface"])
def test_no_response_may_run_a_script(visitor, address):
    headers = visitor.client.get(address).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "script-src" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_the_command_refuses_before_it_listens(sample, run, monkeypatch):
    monkeypatch.delenv("EVIDENCE_PASSWORD", raising=False)
    assert "EVIDENCE_PASSWORD, or add --token" in run.error("serve --allow-host lab.example")
    assert "no ledger at other.db" in run.error("serve --port 0 --db other.db")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in run.error("serve --port", taken.getsockname()[1])
