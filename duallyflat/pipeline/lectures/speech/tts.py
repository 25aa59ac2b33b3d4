"""Reads sentences aloud with Piper, in a voice that is fetched once by name or taken from a file."""

import json
import multiprocessing
import os
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Both libraries report on their use unless this is set before they load.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

import av
import numpy as np
import onnxruntime
import piper

from duallyflat.errors import BadInput
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.lectures.speech import loudness
from duallyflat.pipeline.lectures.speech.pronunciation import pronounced
from duallyflat.pipeline.media import audio
from duallyflat.pipeline.media.audio import Sound
from duallyflat.pipeline.spec.portable import short_digest

_REPOSITORY = "rhasspy/piper-voices"
_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"  # so that a name is one voice on every machine
_SENTENCES_PER_PROCESS = 25
_LOADED: dict[Path, piper.PiperVoice] = {}  # in the process that speaks
# By kind of phonemes: Piper's extra for it, and the modules that it brings, with their packages.
_EXTRAS = {
    "pinyin": (
        "zh",
        {
            "g2pw": "g2pW",
            "transformers": "transformers",
            "sentence_stream": "sentence-stream",
            "unicode_rbnf": "unicode-rbnf",
        },
    ),
    "japanese": ("ja", {"pyopenjtalk": "pyopenjtalk-plus"}),
    "thai": ("th", {"tltk": "tltk", "pandas": "pandas", "unicode_rbnf": "unicode-rbnf"}),
}


class Voice:
    def __init__(self, voice: str, folder: Path, rate: float = 1.0) -> None:
        self._rate, self._spoken = rate, 0
        self._process: ProcessPoolExecutor | None = None
        if voice.endswith(".onnx"):
            self._model = folder / voice
        else:
            # In another process, or the output would depend on the libraries that fetch it.
            with _process() as fetcher:
                self._model = fetcher.submit(_fetched, voice).result()
        settings = Path(f"{self._model}.json")
        try:
            self._settings = piper.PiperConfig.from_dict(json.loads(settings.read_bytes()))
        except (ValueError, LookupError, TypeError):
            raise BadInput(f"voice: {settings.name} is not the settings of a Piper voice") from None
        _check_packages(self._model.stem, self._settings.phoneme_type.value)
        self.language: str = self._settings.espeak_voice
        versions = [version(name) for name in ("piper-tts", "onnxruntime", "av", "pyloudnorm", "scipy")]
        code = (__file__, loudness.__file__, audio.__file__)
        self._identity = [digest(path) for path in (self._model, settings, *map(Path, code))] + versions

    def say(self, sentence: str) -> Sound:
        text = pronounced(sentence, self.language) if self._settings.phoneme_type == "espeak" else sentence
        name = short_digest([*self._identity, self._rate, text]) + ".pcm"
        samples = cache.kept(name, lambda: loudness.levelled(self._synthesised(text)).samples.tobytes())
        return Sound(np.frombuffer(samples, np.int16)[:, None])

    def _synthesised(self, text: str) -> Sound:
        """The engine's memory creeps up as it speaks, so its process is replaced every so often."""
        if self._spoken % _SENTENCES_PER_PROCESS == 0:
            self.close()
            self._process = _process()
        assert self._process
        self._spoken += 1
        return self._process.submit(_spoken, self._model, self._settings, self._rate, text).result()

    def close(self) -> None:
        if self._process:
            self._process.shutdown()


def _check_packages(voice: str, phonemes: str) -> None:
    extra, packages = _EXTRAS.get(phonemes, ("", {}))
    if missing := [package for module, package in packages.items() if not find_spec(module)]:
        command = shlex.join([sys.executable, "-m", "pip", "install", f"piper-tts[{extra}]"])
        raise BadInput(f"voice: {voice} needs {', '.join(missing)}. Run: {command}")


def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"))


def _spoken(model: Path, settings: piper.PiperConfig, rate: float, text: str) -> Sound:
    # With no noise, the same words are the same samples. Half volume leaves room for resampling.
    manner = piper.SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
    manner.length_scale = settings.length_scale / rate
    if model not in _LOADED:
        # A Chinese voice fetches a model of its own, by default into the current folder.
        _LOADED[model] = piper.PiperVoice(_session(model), settings, download_dir=cache.home() / "piper")
    frames = []
    for chunk in _LOADED[model].synthesize(text, manner):
        frames.append(av.AudioFrame.from_ndarray(chunk.audio_int16_array[None], format="s16", layout="mono"))
        frames[-1].sample_rate = chunk.sample_rate
    return audio.resampled(frames, "mono")


def _session(model: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the samples depend on it
    options.enable_mem_pattern = False  # it would keep a plan for each length of sentence
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception:  # its errors share no base class but this
        raise BadInput(f"voice: {model.name} is not a Piper voice, or is damaged") from None


def _fetched(name: str) -> Path:
    """The model, with its settings beside it. A voice that is on this machine stays at its revision."""
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    locale, speaker, grade = name.split("-")
    file = f"{locale.partition('_')[0]}/{locale}/{speaker}/{grade}/{name}.onnx"
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{_REPOSITORY.replace('/', '--')}", "snapshots")
    for model in (snapshots / _REVISION / file, *sorted(snapshots.glob(f"*/{file}"))):
        if model.is_file() and Path(f"{model}.json").is_file():
            return model
    print(f"fetching the voice {name}, this once", file=sys.stderr)
    # Only a voice that the pinned revision lacks, such as a newer one, is taken from the latest.
    for revision in (_REVISION, "main"):
        try:
            settings = Path(hf_hub_download(_REPOSITORY, f"{file}.json", revision=revision))
            commit = settings.parents[file.count("/")].name
            return Path(hf_hub_download(_REPOSITORY, file, revision=commit))
        except (EntryNotFoundError, OSError) as error:
            answers = (getattr(each, "response", None) for each in (error, error.__cause__))
            if not any(answer and answer.status_code == 404 for answer in answers):
                break
    raise BadInput(
        f"voice: cannot fetch {name} from {_REPOSITORY} on Hugging Face; check its name and the network,"
        " or give the path of an .onnx file"
    )
