import huggingface_hub
import pytest

from robot_stack.errors import InputError
from robot_stack.speech.listener import Listener
from robot_stack.speech.models import model_folder, model_is_here


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOT_STACK_SPEECH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ROBOT_STACK_SPEECH_MODEL", raising=False)


def fill(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).write_text("{}")
    return folder


def test_without_a_network_the_message_says_how_to_get_the_model(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", offline)
    assert not model_is_here()
    with pytest.raises(InputError, match=r"openai/whisper-tiny\.en.*ROBOT_STACK_SPEECH_MODEL.*Typed commands work"):
        model_folder()


def test_a_model_is_downloaded_once(tmp_path, monkeypatch):
    asked, snapshot = [], fill(tmp_path / "hub", "model.bin", "config.json", "tokenizer.json")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: asked.append(name) or snapshot)
    assert model_folder("someone/whisper") == model_folder("someone/whisper")
    assert asked == ["someone/whisper"] and model_is_here("someone/whisper")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "lacks model.safetensors"),
        (["model.bin", "config.json"], "lacks tokenizer.json"),
        (["model.bin", "config.json", "tokenizer.json"], "damaged"),
        (["model.safetensors", "config.json", "generation_config.json", "tokenizer.json"], "damaged"),
    ],
)
def test_a_folder_that_is_no_model_is_named_and_nothing_is_cached(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        Listener(fill(tmp_path / "model", *files)).load()
    assert not list(tmp_path.glob("cache/**/model.bin"))


def test_a_missing_folder_is_not_looked_for_online(tmp_path):
    with pytest.raises(InputError, match="is no folder"):
        model_folder(tmp_path / "absent")
