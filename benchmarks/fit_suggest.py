"""Fit the two networks of `citelens suggest`, and write their weights into the package.

python benchmarks/fit_suggest.py RESULTS FOLDER

RESULTS is the index of arxiv-ml, with sentence vectors. FOLDER keeps the cut indexes and the features, and
must be emptied when either changes. Papers of 2021-05 to 2021-08 are the drafts, and the indexes end in
2021-04. They are of several sizes, and lack full texts, reference lists or sentence vectors in turn, so that
one network serves all that users have.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import torch
from suggest_drafts import HIDDEN_SHARE, Case, Field, Index

from citelens.query.suggestions.features import N_PLACES, find_candidates
from citelens.query.suggestions.ranking import WEIGHTS_FILE
from citelens.text.months import parse_month

CUT = parse_month("2021-04")
TRAINING_MONTHS = 4
SENTENCES_PER_DRAFT = 3
KEPT_NEGATIVES = 0.25  # This share of the wrong candidates is kept, each with the weight of several.
HIDDEN_UNITS = (48, 16)
EPOCHS = 14
BATCH_SIZE = 256

Examples = dict[str, np.ndarray]


def training_drafts(field: Field, has_encoder: bool) -> Iterator[tuple[Index, int]]:
    """Yield indexes of each kind, each with a later paper's row."""
    rng = np.random.default_rng(int(has_encoder))
    earlier = np.arange(len(field.corpus.as_of(CUT)))
    later = field.rows_between(CUT, CUT + TRAINING_MONTHS, seed=int(has_encoder))
    sample = np.random.default_rng(0).choice(earlier, 600, replace=False)
    kinds = [
        (field.index("2021-04", earlier), 130),
        (field.index("2021-04-export", earlier, ["references"]), 60),
        (field.index("2021-04-sample", sample), 50),
        (field.index("2021-04-sample-export", sample, ["references"]), 25),
        (field.index("2021-04-sample-abstracts", sample, []), 35),
    ]
    for index, n_drafts in kinds:
        for row in rng.choice(later, n_drafts, replace=False):
            yield index._replace(has_encoder=has_encoder), row
    for number, (rows, drafts) in enumerate(islice(field.libraries(CUT, later, 5), 16)):
        tables = [["references", "mentions"], []][number % 2]
        index = field.index(f"2021-04-library-{int(has_encoder)}-{number}", rows, tables)
        for row in [*drafts, *rng.choice(later, 2)]:  # Some drafts are on other subjects of the field.
            yield index._replace(has_encoder=has_encoder), row


def examples(field: Field, index: Index, case: Case, rng: np.random.Generator) -> Examples:
    """Return some candidates' features, whether each is hidden, and the places where it was cited."""
    candidates = find_candidates(index.works, case.draft, field.meaning(index, case.draft))
    is_hidden = np.isin(candidates.works, list(set().union(*case.hidden)))
    is_kept = is_hidden | (rng.random(len(is_hidden)) < KEPT_NEGATIVES)
    works, places = candidates.works[is_kept], candidates.places[is_kept]
    is_place = [
        [place in case.places.get(work, ()) for place in row] for work, row in zip(works, places, strict=True)
    ]
    return {
        "features": candidates.stacked()[is_kept].astype(np.float16),
        "is_hidden": is_hidden[is_kept],
        "is_place": np.array(is_place, bool).reshape(places.shape),
    }


def whole_examples(field: Field, has_encoder: bool) -> Iterator[tuple[str, Examples]]:
    """Yield the examples from whole papers and from their sentences, each with its network's name."""
    rng = np.random.default_rng(0)
    step = 4 if has_encoder else 1  # Encoding is slow, and only a few features need it.
    for number, (index, row) in enumerate(islice(training_drafts(field, has_encoder), 0, None, step)):
        # One draft in eight cites nothing yet, and one in five has placeholders.
        case = field.case(index, row, HIDDEN_SHARE if number % 8 else 1, placeholders=number % 5 == 1)
        if number % 9 == 4:  # It has only an abstract and references, as a database's record has.
            abstract = [sentence for sentence in case.draft.sentences if sentence.section == "Abstract"]
            draft = case.draft._replace(sentences=abstract or case.draft.sentences)
            case = case._replace(draft=draft, places={})
        yield "draft", examples(field, index, case, rng)
        for sentence in field.context_cases(index, row, SENTENCES_PER_DRAFT):
            yield "context", examples(field, index, sentence, rng)


def excerpt_examples(field: Field, has_encoder: bool) -> Iterator[tuple[str, Examples]]:
    """Yield the examples from drafts of a few sentences."""
    rng = np.random.default_rng(1)
    for index, row in islice(training_drafts(field, has_encoder), 0, None, 3):
        yield "draft", examples(field, index, field.excerpt_case(index, row, rng), rng)


def save_examples(found: Iterator[tuple[str, Examples]], file: Path) -> None:
    """Write examples to a file. A place that a short draft does not have gets infinite features."""
    parts = defaultdict(list)
    for network, arrays in found:
        padding = (0, N_PLACES - arrays["is_place"].shape[1] if network == "draft" else 0)
        features = np.pad(arrays["features"], [(0, 0), padding, (0, 0)], constant_values=np.inf)
        parts[f"{network}_features"].append(features)
        parts[f"{network}_is_hidden"].append(arrays["is_hidden"])
        parts[f"{network}_is_place"].append(np.pad(arrays["is_place"], [(0, 0), padding]))
    np.savez(file, **{name: np.concatenate(arrays) for name, arrays in parts.items()})


def fit(features: np.ndarray, is_hidden: np.ndarray, is_place: np.ndarray) -> list[np.ndarray]:
    """Return a network's arrays, as `citelens.similarity.learned.network.forward` reads them."""
    is_real = ~np.isinf(features[..., 0])
    features = np.where(is_real[..., None], features, np.nan).astype(np.float32)
    sample = features[::7][is_real[::7]]
    mean, deviation = np.nan_to_num(np.nanmean(sample, 0)), np.nan_to_num(np.nanstd(sample, 0))
    scale = np.where(deviation > 1e-3, 1 / np.maximum(deviation, 1e-3), 0).astype(np.float32)
    inputs = torch.from_numpy(np.nan_to_num((features - mean) * scale))
    real, hidden, place = map(torch.from_numpy, (is_real, is_hidden, is_place))

    torch.manual_seed(0)
    widths = [features.shape[-1], *HIDDEN_UNITS, 1]
    dense = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    network = torch.nn.Sequential(*[part for layer in dense for part in (layer, torch.nn.ReLU())][:-1])
    torch.nn.init.constant_(dense[-1].bias, -4)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    n_steps = EPOCHS * -(-len(inputs) // BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=n_steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(BATCH_SIZE):
            logits = network(inputs[batch])[..., 0].masked_fill(~real[batch], -1e4)
            total = logits.logsumexp(1)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(total, hidden[batch].float())
            in_place = logits.masked_fill(~place[batch], -1e4).logsumexp(1)
            loss += 0.5 * ((total - in_place) * place[batch].any(1)).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    arrays = [array.detach().numpy() for layer in dense for array in (layer.weight.T, layer.bias)]
    arrays[-1] = arrays[-1] + np.float32(np.log(KEPT_NEGATIVES))  # This undoes the sampling.
    return [mean, scale, *arrays]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    field, files = Field(arguments.results, arguments.folder), []
    for name, make_examples in (("examples", whole_examples), ("excerpts", excerpt_examples)):
        for has_encoder in (False, True):
            files.append(arguments.folder / f"{name}-{'vectors' if has_encoder else 'words'}.npz")
            if not files[-1].exists():
                save_examples(make_examples(field, has_encoder), files[-1])
    write_weights(files)


def write_weights(files: list[Path]) -> None:
    """Fit both networks on the examples in these files."""
    weights = {}
    for network in ("draft", "context"):
        names = (f"{network}_{name}" for name in ("features", "is_hidden", "is_place"))
        arrays = [
            np.concatenate([saved[name] for saved in map(np.load, files) if name in saved]) for name in names
        ]
        print(f"{network}: {len(arrays[1]):,} candidates, of which {arrays[1].sum():,} are hidden")
        weights |= {f"{network}_{number:02d}": array for number, array in enumerate(fit(*arrays))}
    np.savez(WEIGHTS_FILE, **weights)


if __name__ == "__main__":
    main()
