"""What a training job is. This loads no torch, so a job whose months are all kept ends at once."""

from pathlib import Path
from typing import NamedTuple

from citelens.config.forecast import NEURAL_METHODS, Hardware, TrainConfig
from citelens.forecast.subsets import Subset
from citelens.io.fingerprints import code_stamp, fingerprint
from citelens.io.ragged import RaggedArrays


class TrainingRun(NamedTuple):
    method: str
    recipe: TrainConfig
    seed: int
    epochs: int
    rate: float
    checkpoint: Path
    inputs: Path  # tokens, or frozen features

    def keys(self, subsets: list[Subset], hardware: Hardware) -> list[str]:
        """For each month, a stamp of all that its forecast depends on, the months before it included."""
        texts, code = RaggedArrays(self.inputs).stamps, code_stamp("citelens.forecast.neural.backtest")
        settings = self._replace(checkpoint=Path(self.checkpoint.name), inputs=Path())
        keys = [fingerprint(code, settings, NEURAL_METHODS[self.method], hardware.arithmetic())]
        for subset in subsets:
            keys.append(fingerprint(keys[-1], subset.key(texts)))
        return keys[1:]
