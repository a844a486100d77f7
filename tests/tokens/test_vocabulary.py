import shutil
import socket
import ssl
import threading
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memfile import tokens
from memfile.errors import MemfileError
from memfile.tokens import Count, vocabulary
from memfile.tokens.download import download
from support import TOOLS, needs

VOCABULARY = TOOLS / "o200k_base.tiktoken"
real = needs(VOCABULARY)


@pytest.fixture
def finished():
    """Set when the test ends, to release whatever was made to hang."""
    yield (event := threading.Event())
    event.set()


@pytest.fixture
def serve(monkeypatch, finished):
    """Point the download at a path of a loopback server; returns the requests it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(404 if self.path == "/missing" else 200)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(VOCABULARY.read_bytes() if self.path == "/real" else b"<html>")
                while self.path == "/trickle" and not finished.wait(0.02):
                    self.wfile.write(b".")
                while self.path == "/endless" and not finished.is_set():
                    self.wfile.write(bytes(1 << 16))

        def log_message(self, *args):
            pass

    def point_at(path):
        monkeypatch.setenv("MEMFILE_VOCABULARY_URL", f"http://127.0.0.1:{server.server_port}{path}")
        monkeypatch.delenv("MEMFILE_OFFLINE")
        return requests

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield point_at
        finished.set()
        server.shutdown()


@real
def test_only_the_tokenizer_downloads_and_only_once(serve, folder):
    requests = serve("/real")
    assert not tokens.count("hello world").exact
    assert requests == []
    assert "is installed" in folder.run("tokenizer").out
    assert folder.run("tokenizer", "--format", "json").json["changed"] is False
    assert tokens.count("hello world") == Count(2, exact=True)
    assert requests == ["/real"]


@pytest.mark.parametrize(
    ("path", "cause"), [("/missing", "404"), ("/portal", "SHA-256"), ("/endless", "SHA-256")]
)
def test_a_failed_download_names_the_cause(serve, folder, path, cause):
    serve(path)
    result = folder.run("tokenizer")
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert not vocabulary.load()


def test_a_trickle_is_given_up(serve):
    serve("/trickle")
    with pytest.raises(MemfileError, match=r"within 0\.2 s"):
        vocabulary.fetch(0.2)


def test_a_hanging_name_look_up_is_given_up(serve, finished, monkeypatch):
    serve("/portal")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: finished.wait() and [])
    with pytest.raises(MemfileError, match=r"within 0\.2 s"):
        vocabulary.fetch(0.2)


def test_a_bad_address_is_named(serve, monkeypatch):
    serve("/portal")
    monkeypatch.setenv("MEMFILE_VOCABULARY_URL", "mirror")
    with pytest.raises(MemfileError, match="'mirror'"):
        vocabulary.fetch()


def test_offline_forbids_the_download(serve, folder):
    requests = serve("/portal")
    result = folder.run("tokenizer", MEMFILE_OFFLINE="1")
    assert (result.code, requests) == (2, [])
    assert "MEMFILE_OFFLINE" in result.err


@real
def test_a_copy_with_windows_line_ends_installs(folder):
    folder.write("copy", VOCABULARY.read_bytes().replace(b"\n", b"\r\n"))
    assert folder.run("tokenizer", "--from", "copy").code == 0
    assert vocabulary.load()


@pytest.mark.parametrize(("name", "cause"), [("absent", "could not read"), ("other", "SHA-256")])
def test_a_wrong_file_is_refused(folder, name, cause):
    folder.write("other", "YQ== 0\n")
    result = folder.run("tokenizer", "--from", name)
    assert result.code == 2
    assert cause in result.err


@real
def test_a_changed_cache_folder_is_noticed(installed, tmp_path, monkeypatch):
    assert tokens.count("hello").exact
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert not tokens.count("hello").exact


@real
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:100_000],
        lambda content: b"junk" + content[4:],
        lambda content: content.replace(b"hello", b"hellp"),
    ],
    ids=["empty", "cut short", "bad header", "altered"],
)
def test_a_damaged_cache_is_a_miss(filled_cache, damage):
    [saved] = (filled_cache / "memfile").iterdir()
    vocabulary.location().parent.mkdir(parents=True)
    vocabulary.location().write_bytes(damage(saved.read_bytes()))
    assert not tokens.count("hello").exact


@real
def test_tiktokens_cache_serves_and_mends_ours(tmp_path, monkeypatch):
    vocabulary.location().parent.mkdir(parents=True)
    vocabulary.location().write_text("damaged")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    (tmp_path / vocabulary.TIKTOKEN_NAME).write_text("damaged")
    assert not tokens.count("hello").exact
    shutil.copy(VOCABULARY, tmp_path / vocabulary.TIKTOKEN_NAME)
    assert tokens.count("hello").exact
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR")
    assert tokens.count("hello").exact


@real
def test_an_unwritable_cache_stops_only_the_installation(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.write("a file", "")))
    assert "could not save" in folder.run("tokenizer", "--from", VOCABULARY).err
    assert not tokens.count("hello").exact
    shutil.copy(VOCABULARY, folder.path / vocabulary.TIKTOKEN_NAME)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(folder.path))
    assert tokens.count("hello") == Count(1, exact=True)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_download_trusts_the_bundle_that_pip_would(folder, monkeypatch):
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-nodes", "-keyout", "key.pem", "-out", "ca.pem"]
    assert (
        folder.process("openssl", "req", "-x509", "-newkey", "rsa:2048", *names, *files).code == 0
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder.path / "ca.pem", folder.path / "key.pem")
    folder.write("page", "hello")
    handler = partial(SimpleHTTPRequestHandler, directory=folder.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"https://127.0.0.1:{server.server_port}/page"
        try:
            for bundle, cause in (("", "certificate"), ("absent.pem", "REQUESTS_CA_BUNDLE")):
                monkeypatch.setenv("REQUESTS_CA_BUNDLE", bundle)
                with pytest.raises(MemfileError, match=cause):
                    download(url, 30, 100)
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(folder.path / "ca.pem"))
            assert download(url, 30, 100) == b"hello"
        finally:
            server.shutdown()
