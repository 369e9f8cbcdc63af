"""A tiny sentence encoder in ONNX, which looks up a fixed vector for each token.

The words of one of the demo's topics, such as "speech", "audio" and "voice", are near synonyms. The demo's
other words count for little. Any other word is cut into pairs of letters, so it is near only to words that
are spelled alike.
"""

import string
from itertools import product

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers.implementations import BertWordPieceTokenizer

from citelens.demo import synthetic

WIDTH = 96


def token_vectors():
    """The vector of each token, by the token."""
    random = np.random.default_rng(0)
    pieces = [
        *string.ascii_lowercase,
        *string.digits,
        *map("".join, product(string.ascii_lowercase, repeat=2)),
    ]
    vectors = {
        token: 0.01 * random.normal(size=WIDTH) for token in ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
    }
    vectors |= {start + piece: 0.5 * random.normal(size=WIDTH) for start in ("", "##") for piece in pieces}
    common = [word for cues in synthetic.CUES for word in cues]
    common += [*synthetic.WEAK, *synthetic.STRONG, *synthetic.FILLER, "a", "of", "the", "we"]
    vectors |= {word: 0.1 * random.normal(size=WIDTH) for word in common}
    for topics in synthetic.TOPICS:
        for words in topics:
            meaning = random.normal(size=WIDTH)
            vectors |= {word: meaning + 0.4 * random.normal(size=WIDTH) for word in words}
    return vectors


def save_tiny_encoder(folder):
    """Write the tokenizer and the model, as an ONNX export has them, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    vectors = token_vectors()
    BertWordPieceTokenizer({token: i for i, token in enumerate(vectors)}).save(str(folder / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["vectors", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["text", "token"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["text", "token", WIDTH])],
        [numpy_helper.from_array(np.array(list(vectors.values()), np.float32), "vectors")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    return folder
