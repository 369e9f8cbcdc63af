"""Copy a sentence encoder from the Hugging Face Hub or a folder into the results.

A model that has weights for transformers runs on torch. One that has only an ONNX export, as the default
does, runs on ONNX Runtime. Its pooling and its prefixes are read from the files that sentence-transformers
saves, if it has them.
"""

import hashlib
import json
import math
import shutil
import time
from pathlib import Path
from typing import Any

from citelens.config.embedding import DEFAULT_MODEL, Embedding
from citelens.embedding.model_folder import ONNX_FILE, TOKENIZER_FILE, ModelDescription
from citelens.errors import CitelensError
from citelens.io.fingerprints import file_fingerprint, fingerprint
from citelens.io.progress import log

# The first of these that a model has is used. The default's `model_quantized.onnx` has weights of 7 bits,
# whose products cannot overflow on a CPU without VNNI, as those of full 8-bit weights can.
ONNX_EXPORTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TORCH_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
# No more than this is read of a text. Half of all abstracts are longer than the 256 tokens at which
# sentence-transformers stops for the default, and their results come last.
MAX_TOKENS = 512
_RESERVED_POSITIONS = 2  # RoBERTa and its kin keep this many positions for padding.
HUB_TIMEOUT_SECONDS = 5
_POOLING_KEYS = {"cls": "cls_token", "max": "max_tokens", "lasttoken": "lasttoken"}
_PAPER_PROMPTS = ("document", "passage", "corpus")  # Models name their prefix for documents in these ways.


class _UnavailableError(Exception):
    """The model is neither on this machine nor within reach. The message says why."""


def fetch_model(settings: Embedding, out: Path, attempt: str = "") -> None:
    """Fill the folder `out` with the configured model, or with the reason why there is none."""
    if settings.model is None:
        ModelDescription(None, missing="embedding.model is off").write(out)
        return
    try:
        description = _copy_model(settings.model, out)
    except _UnavailableError as error:
        shutil.rmtree(out, ignore_errors=True)
        description = ModelDescription(settings.model, missing=f"{settings.model} could not be downloaded")
        log.warning(
            "The sentence encoder %s could not be downloaded (%s), so papers are compared by their words "
            "alone. Run again with a network, or set embedding.model to a folder that holds a model.",
            settings.model,
            error,
        )
    prefixes = settings.model_dump(include={"query_prefix", "paper_prefix"}, exclude_none=True)
    description._replace(attempt=attempt, **prefixes).write(out)


def next_attempt(model: str | None, out: Path) -> str:
    """Return a value that changes, and so fetches the model into `out` again, only when that would help.

    That is when a local model's files have changed, or when a model that was missing has come within reach.
    """
    if model is None:
        return ""
    if Path(model).is_dir():
        return file_fingerprint(sorted(Path(model).rglob("*")))
    try:
        last = ModelDescription.read(out)
    except (OSError, ValueError):  # No attempt has finished, so the job runs anyway.
        return ""
    if last.missing and last.name == model and _is_within_reach(model):
        return str(time.time_ns())
    return last.attempt


def _is_within_reach(model: str) -> bool:
    """Return whether the model is in the Hugging Face cache, or can be downloaded now."""
    try:
        _Source(model)
    except _UnavailableError:
        return False
    return True


class _Source:
    """The files of a model, in a folder or on the Hub. What the Hub's cache holds is used first."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._is_folder = Path(model).is_dir()
        self.is_offline = True  # If so, only the files on this machine can be had.
        is_cached = self.file(TOKENIZER_FILE) and self.first_file(ONNX_EXPORTS)
        if self._is_folder or (is_cached and model == DEFAULT_MODEL):
            return
        problem = _hub_problem(model)
        self.is_offline = problem is not None
        if problem and not is_cached and not self.first_file(TORCH_WEIGHTS):
            raise _UnavailableError(problem)

    def file(self, name: str) -> Path | None:
        """Return the path of one of the model's files, or None if it has no such file."""
        if self._is_folder:
            path = Path(self.model, name)
            return path if path.is_file() else None
        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(self.model, name, local_files_only=self.is_offline))
        except (errors.EntryNotFoundError, errors.HFValidationError):
            return None
        except OSError as error:
            raise _UnavailableError(_first_line(error)) from None

    def first_file(self, names: tuple[str, ...]) -> Path | None:
        """Return the first of these files that the model has."""
        return next(filter(None, map(self.file, names)), None)

    def json(self, name: str) -> Any:
        """Return the contents of a JSON file, or an empty dict if the model has no such file."""
        path = self.file(name)
        return json.loads(path.read_text(encoding="utf-8")) if path else {}


def _hub_problem(model: str) -> str | None:
    """Return why the Hub does not serve the model, or None if it does. A download would retry for long."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=HUB_TIMEOUT_SECONDS)
    except Exception as error:  # The errors of the Hub's HTTP library share no base with its own.
        return _first_line(error)
    return None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _copy_model(model: str, out: Path) -> ModelDescription:
    """Copy the model's tokenizer and weights to `out`, and return its description."""
    source = _Source(model)
    out.mkdir(parents=True, exist_ok=True)
    if model != DEFAULT_MODEL and source.first_file(TORCH_WEIGHTS):
        from citelens.embedding.torch_backend import save_model

        save_model(model, out, local_files_only=source.is_offline)
    else:
        weights, tokenizer = source.first_file(ONNX_EXPORTS), source.file(TOKENIZER_FILE)
        if not (weights and tokenizer):
            if model == DEFAULT_MODEL:
                raise _UnavailableError("the download broke off")
            raise CitelensError(
                f"{model} holds no encoder. Set embedding.model to a model that has weights for "
                f"transformers, or both {TOKENIZER_FILE} and {ONNX_FILE}."
            )
        shutil.copyfile(weights, out / ONNX_FILE)
        shutil.copyfile(tokenizer, out / TOKENIZER_FILE)
    described = ModelDescription(model, fingerprint=_files_digest(out), max_tokens=MAX_TOKENS)
    return described if model == DEFAULT_MODEL else _with_stated_usage(described, source)


def _with_stated_usage(description: ModelDescription, source: _Source) -> ModelDescription:
    """Return the description with the pooling, length and prefixes that the model's files state."""
    pooling = source.json("1_Pooling/config.json")
    stated = (mode for mode, key in _POOLING_KEYS.items() if pooling.get(f"pooling_mode_{key}"))
    prompts = source.json("config_sentence_transformers.json").get("prompts") or {}
    positions = source.json("config.json").get("max_position_embeddings") or math.inf
    return description._replace(
        pooling=pooling.get("pooling_mode") or next(stated, "mean"),
        max_tokens=int(min(positions - _RESERVED_POSITIONS, MAX_TOKENS)),
        query_prefix=prompts.get("query", ""),
        paper_prefix=next(filter(None, map(prompts.get, _PAPER_PROMPTS)), ""),
    )


def _files_digest(folder: Path) -> str:
    """Return a digest of the contents of a folder's files."""
    digests = []
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return fingerprint(*digests)
