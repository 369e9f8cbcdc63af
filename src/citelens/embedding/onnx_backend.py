"""Run an encoder's ONNX export on the CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from citelens.errors import DamagedError

_LOG_ONLY_ERRORS = 3


class OnnxBackend:
    """A model that reads each text alone, on one thread, and several texts side by side.

    An int8 model scales its activations by their range over the whole batch, so in a batch a text's vector
    would depend on the other texts. Alone it does not, and it is faster too, as it stays in the CPU's cache.
    """

    def __init__(self, file: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _LOG_ONLY_ERRORS
        try:
            self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise DamagedError(file, error) from None
        self._input_names = [given.name for given in self._session.get_inputs()]
        self._output_name = self._session.get_outputs()[0].name
        self._threads = threads

    def token_states(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        """Return the [token, width] states of the last layer for each text, which is given as token ids."""
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self._run, texts))

    def _run(self, text: list[int]) -> np.ndarray:
        ids = np.array([text], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (states,) = self._session.run([self._output_name], {name: inputs[name] for name in self._input_names})
        return states[0]
