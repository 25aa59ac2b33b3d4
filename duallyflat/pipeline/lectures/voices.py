"""Reads sentences aloud with Piper, in a voice that is fetched once by name or taken from a file."""

import hashlib
import json
import re
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import av
import numpy as np

from duallyflat.errors import BadInput
from duallyflat.pipeline import cache, sounds
from duallyflat.pipeline.fingerprints import digest
from duallyflat.pipeline.lectures.pronunciation import respelled
from duallyflat.pipeline.sounds import Sound

_REPOSITORY = "rhasspy/piper-voices"


class Voice:
    def __init__(self, voice: str, folder: Path, scratch: Path) -> None:
        # Imported even if all that it says is cached, so that what an output uses does not depend on that.
        import onnxruntime
        import piper

        self._onnx, self._piper, self._scratch = onnxruntime, piper, scratch
        is_file = voice.endswith(".onnx")
        self._model, settings = (
            folder / f"{voice}{end}" if is_file else _fetched(voice, end) for end in ("", ".json")
        )
        try:
            self._settings = piper.PiperConfig.from_dict(json.loads(settings.read_bytes()))
        except (ValueError, LookupError, TypeError):
            raise BadInput(f"voice: {settings.name} is not the settings of a Piper voice") from None
        versions = [version(name) for name in ("piper-tts", "onnxruntime", "av")]
        self._identity = [digest(path) for path in (self._model, settings, Path(__file__))] + versions

    def say(self, sentence: str) -> Sound:
        text = respelled(sentence) if self._settings.espeak_voice.startswith("en") else sentence
        name = hashlib.sha256(json.dumps([*self._identity, text]).encode()).hexdigest()[:40] + ".pcm"
        file = self._scratch / "sentence.pcm"
        if not cache.fetch(name, file):
            self._synthesised(text).samples.tofile(file)
            cache.keep(name, file)
        return Sound(np.fromfile(file, np.int16)[:, None])

    def _synthesised(self, text: str) -> Sound:
        # With no noise, the same words are the same samples. Half volume leaves room for resampling.
        manner = self._piper.SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
        frames = []
        for chunk in self._engine.synthesize(text, manner):
            frames.append(
                av.AudioFrame.from_ndarray(chunk.audio_int16_array[None], format="s16", layout="mono")
            )
            frames[-1].sample_rate = chunk.sample_rate
        return sounds.resampled(frames, "mono")

    @cached_property
    def _engine(self) -> Any:
        options = self._onnx.SessionOptions()
        options.intra_op_num_threads = 1  # the samples depend on it
        options.enable_cpu_mem_arena = False  # which would only ever grow
        try:
            session = self._onnx.InferenceSession(self._model, options, providers=["CPUExecutionProvider"])
        except Exception:  # its errors have no base of their own
            raise BadInput(f"voice: {self._model.name} is not a Piper voice, or is damaged") from None
        return self._piper.PiperVoice(session, self._settings)


def _fetched(name: str, ending: str) -> Path:
    """Only a voice that is not yet on this machine is asked for."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    locale, speaker, grade = re.split("-", name)
    file = f"{locale.partition('_')[0]}/{locale}/{speaker}/{grade}/{name}.onnx{ending}"
    if isinstance(found := try_to_load_from_cache(_REPOSITORY, file), str):
        return Path(found)
    try:
        return Path(hf_hub_download(_REPOSITORY, file))
    except (LocalEntryNotFoundError, EntryNotFoundError, OSError):
        raise BadInput(
            f"voice: cannot fetch {name} from {_REPOSITORY} on Hugging Face; check its name and the network,"
            " or give the path of an .onnx file"
        ) from None
