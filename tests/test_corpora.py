"""What NLTK refuses. Names do not resolve here, so nothing is downloaded."""

import socket
import zipfile

import nltk
import pytest

from arborvec import InputError
from arborvec.loader.text.wordnet import read_wordnet


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    def unknown_host(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown_host)
    monkeypatch.setattr(nltk.downloader._downloader, "_url", "https://corpora.invalid/index.xml")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    for name in ("https_proxy", "no_proxy", "NLTK_ALLOW_PROXIED_URLOPEN"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    (tmp_path / "corpora").mkdir(mode=0o700)
    return tmp_path / "corpora"


def message():
    with pytest.raises(InputError) as caught:
        read_wordnet.__wrapped__()
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_only_a_failed_connection_blames_the_network(corpora, monkeypatch):
    assert "Check the network" in message()
    monkeypatch.setenv("https_proxy", "http://proxy.invalid")
    assert "through a proxy. If you trust yours, set NLTK_ALLOW_PROXIED_URLOPEN=1" in message()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.chmod(0o664), "chmod go-w"),
        (lambda path: path.with_name("twin").hardlink_to(path), "multiply-linked"),
        (lambda path: path.write_bytes(b"half"), "damaged"),
    ],
)
def test_a_copy_that_nltk_will_not_read(corpora, spoil, cause):
    path = corpora / "wordnet.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("wordnet/lexnames", "")
    path.chmod(0o600)
    spoil(path)
    assert cause in message() and "network" not in message()
