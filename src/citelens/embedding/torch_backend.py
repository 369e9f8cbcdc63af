"""Run any Hugging Face encoder on torch. Only a model other than the default makes this module load."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from citelens.embedding.model_folder import TOKENIZER_FILE
from citelens.errors import CitelensError

BATCH_SIZES = {"cpu": 8, "cuda": 64}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def save_model(model: str, out: Path, local_files_only: bool) -> None:
    """Save a model of the Hub or of a folder, with its tokenizer, in the folder `out`."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, local_files_only=local_files_only)
        network = transformers.AutoModel.from_pretrained(model, local_files_only=local_files_only)
    except (OSError, ValueError, SafetensorError) as error:
        raise CitelensError(
            f"The sentence encoder '{model}' cannot be loaded: {str(error).splitlines()[0]} "
            "Set embedding.model to another model."
        ) from None
    network.save_pretrained(out)
    tokenizer.backend_tokenizer.save(str(out / TOKENIZER_FILE))


class TorchBackend:
    """A model in fp32 that reads texts in padded batches of similar length."""

    def __init__(self, folder: Path, threads: int, device: str) -> None:
        torch.set_num_threads(threads)
        network = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        self._network = (network.get_encoder() if network.config.is_encoder_decoder else network).to(device)
        self._padding_id = network.config.pad_token_id or 0
        self._device = device

    def token_states(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        """Return the [token, width] states of the last layer for each text, which is given as token ids."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        batch_size = BATCH_SIZES[self._device]
        states: dict[int, np.ndarray] = {}
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            states.update(zip(batch, self._run([texts[index] for index in batch]), strict=True))
        return [states[index] for index in range(len(texts))]

    @torch.inference_mode()
    def _run(self, texts: list[list[int]]) -> list[np.ndarray]:
        lengths = torch.tensor([len(ids) for ids in texts])
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in texts], True, self._padding_id)
        mask = torch.arange(ids.shape[1]) < lengths[:, None]
        output = self._network(input_ids=ids.to(self._device), attention_mask=mask.long().to(self._device))
        padded = output.last_hidden_state.cpu().numpy()
        return [states[: len(ids)] for states, ids in zip(padded, texts, strict=True)]
