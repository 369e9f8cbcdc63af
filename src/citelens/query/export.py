"""Export what a run has learned, for use in other tools: a fine-tuned encoder, or the papers' vectors.

The two are unrelated. An encoder belongs to a neural forecaster, which `method` names. The vectors are those
that the search index has learned from the corpus, one for each paper in each facet (objective, method and
result). No export replaces anything that exists.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.query.results_store import ResultsStore
from citelens.similarity.facets import FACETS


def export_encoder(results_store: ResultsStore, folder: Path, method: str | None) -> None:
    """Write a method's saved encoder as a Hugging Face folder. The only saved one needs no `method`."""
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise CitelensError(f"{folder} exists already. Name a new or an empty folder.")
    method = _choose_encoder(results_store, method)
    checkpoint = results_store.checkpoint_of(method)
    if not checkpoint.is_dir():
        raise CitelensError(
            f"{checkpoint} is missing, and the encoder needs it. Copy it from the original results."
        )
    from citelens.forecast.neural.export import write_hugging_face_folder  # This import loads torch.

    folder.mkdir(parents=True, exist_ok=True)
    # If the export fails, the folder is left empty, so the same command can be given again.
    with TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
        write_hugging_face_folder(results_store.saved_encoders()[method], checkpoint, Path(partial))
        for file in list(Path(partial).iterdir()):
            file.rename(folder / file.name)


def _choose_encoder(results_store: ResultsStore, method: str | None) -> str:
    """Return the method whose encoder is meant, or raise an error that says how to name or to save one."""
    saved = list(results_store.saved_encoders())
    if method in saved or (method is None and len(saved) == 1):
        return method or saved[0]
    corpus, names = results_store.name, ", ".join(saved)
    how_to_save = (
        f"To save one, set `forecast.save_encoders: [{method or 'METHOD'}]` in the config, and repeat the "
        "run with the target `index`."
    )
    if not saved:
        raise CitelensError(f"The corpus {corpus} has no saved encoder. {how_to_save}")
    if method is None:
        raise CitelensError(f"The corpus {corpus} has several encoders. Give --method with one of: {names}.")
    raise CitelensError(
        f"The corpus {corpus} has no saved encoder of '{method}'. It has: {names}. {how_to_save}"
    )


def export_vectors(results_store: ResultsStore, file: Path, facet: str | None) -> None:
    """Write the papers' vectors in one facet or in all, in the format that the file's ending names."""
    write = {".parquet": _write_parquet, ".kv": _write_keyed_vectors}.get(file.suffix.lower())
    if write is None:
        raise CitelensError(
            f"The ending of {file} names no format. Use .parquet, or .kv for gensim's KeyedVectors."
        )
    if os.path.lexists(file):
        raise CitelensError(f"{file} exists already. Name a new file.")
    all_vectors = results_store.search["facets"]  # [facet, paper, width]
    vectors = {name: all_vectors[FACETS.index(name)] for name in ([facet] if facet else FACETS)}
    with atomic_write(file) as stream:
        write(stream, results_store.papers.paper_id.tolist(), vectors)


def _write_parquet(stream: IO[bytes], paper_ids: list[str], vectors: dict[str, np.ndarray]) -> None:
    """Write a table with `paper_id` and one column of vectors for each facet."""
    columns = {
        facet: pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
        for facet, matrix in vectors.items()
    }
    pq.write_table(pa.table({"paper_id": paper_ids, **columns}), stream)


def _write_keyed_vectors(stream: IO[bytes], paper_ids: list[str], vectors: dict[str, np.ndarray]) -> None:
    """Write one unit vector for each paper id, in which the facets' vectors are concatenated.

    The cosine of two such vectors is the mean of the facets' cosines.
    """
    from gensim.models import KeyedVectors  # This import takes about a second.

    joined = np.hstack(list(vectors.values())) / np.float32(np.sqrt(len(vectors)))
    keyed_vectors = KeyedVectors(joined.shape[1])
    keyed_vectors.add_vectors(paper_ids, joined)
    keyed_vectors.save(stream)  # Given a stream, gensim puts large arrays into this one file too.
