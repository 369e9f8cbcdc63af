"""Define the `embedding` section of the config: the pretrained encoder that turns texts into vectors."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from citelens.config.base import Settings
from citelens.config.forecast import _name_or_folder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"  # This is all-MiniLM-L6-v2 in int8, for ONNX Runtime.
_WAYS_TO_SAY_NONE = ("false", "none", "null", "off")


def _none_if_off(model: Any) -> Any:
    """Return None for a value that switches the encoder off, as YAML or a command line gives it."""
    return None if str(model).lower() in _WAYS_TO_SAY_NONE else model


_Model = Annotated[str, Field(min_length=1), AfterValidator(_name_or_folder)]


class Embedding(Settings):
    """The settings of the sentence encoder, whose vectors let questions compare texts by meaning."""

    # The encoder is given by its Hugging Face name or its folder. With None, words alone serve.
    model: Annotated[_Model | None, BeforeValidator(_none_if_off)] = DEFAULT_MODEL
    # These are put before each query and each paper. With None, the model's own files say what it expects.
    query_prefix: str | None = None
    paper_prefix: str | None = None
    # With "auto", a model other than the default asks for a GPU if the machine or the cluster has one.
    device: Literal["auto", "cpu"] = "auto"

    def result_settings(self) -> dict[str, Any]:
        """Return the settings whose change makes the papers' vectors out of date."""
        return self.model_dump(exclude={"device"})
