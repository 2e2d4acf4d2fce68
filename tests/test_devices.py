import pytest
import torch
from support import error_of, pets, run
from test_encoder import save_encoder

import arborvec
from arborvec.loader.core import devices
from arborvec.loader.models.lstm.cell import best_device


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(devices.VARIABLE, raising=False)
    devices._default.cache_clear()
    yield
    devices._default.cache_clear()


@pytest.fixture
def gpu(monkeypatch):
    """A GPU that passes its trial."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_fault", lambda _: None)


def test_the_argument_wins_over_the_variable_and_that_over_the_gpu(gpu, monkeypatch):
    assert best_device().type == "cuda"
    monkeypatch.setenv(devices.VARIABLE, "cuda:1")
    with devices.on_device("cpu"), devices.on_device(None):
        assert best_device().type == "cpu"
    assert best_device().index == 1


def test_the_encoder_stays_on_the_cpu_if_asked(tmp_path, gpu, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: False)
        folder = str(save_encoder(tmp_path / "bow", ["tea", "car", "device"]))
    moves = []
    monkeypatch.setattr(torch.nn.Module, "to", lambda self, to: moves.append(str(to)) or self)
    assert len(arborvec.build(["tea", "car"], encoder=folder, device="cpu")) == 2
    assert set(moves) == {"cpu"}


def test_a_gpu_that_does_not_work_is_passed_over(monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert best_device().type == "cpu" and "no kernel image" in caplog.text


def test_a_gpu_with_nothing_to_do_is_mentioned(gpu, caplog):
    arborvec.build(pets(), device="cuda")
    assert "Nothing ran on cuda" in caplog.text


def test_running_out_of_memory_is_a_plain_error():
    with pytest.raises(arborvec.InputError, match="--device cpu"), devices.on_device(None):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")


@pytest.mark.parametrize(
    "command", ["train --model m", "suggest a.txt", "import tree a.txt --tree t", "review"]
)
def test_a_wrong_device_is_one_line(command):
    assert "cpu, cuda, cuda:N" in error_of(run(*command.split(), "--device", "gpu"))
