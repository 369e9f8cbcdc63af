"""Fit the classifier of abstracts' sentences that the package ships, and measure it.

python benchmarks/fit_sentence_roles.py CSABSTRUCT [--write] [--structured PAPERS.parquet]

CSABSTRUCT is the folder data/CSAbstruct of github.com/allenai/sequential_sentence_classification (Cohan and
colleagues; Apache License 2.0). The classifier is fitted on its training set. The strength of the penalty was
chosen on its development set. With --structured, it is also tried in another field: on those abstracts of a
corpus that have headings, which are taken for the labels and hidden.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from citelens.parsing.markers import split_sentences
from citelens.search import sentence_roles as roles

MIN_SENTENCES = 3  # A feature must occur in this many sentences.
INVERSE_PENALTY = 0.5
N_FOLDS = 4  # The second regression learns from the first one's predictions for unseen abstracts.
FACET_OF_ROLE = np.array([0, 0, 1, 2, 3])  # The background counts as objective.


def read_abstracts(file: Path) -> list[dict]:
    """Return one split's abstracts, each with its `sentences`, their `labels` and the raters' `confs`."""
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def fit(abstracts: list[dict]) -> roles.RoleClassifier:
    """Fit both regressions. A sentence counts by how far its raters agreed."""
    features = [values for abstract in abstracts for values in roles.sentence_features(abstract["sentences"])]
    labels = np.array([roles.ROLES.index(label) for abstract in abstracts for label in abstract["labels"]])
    weights = np.concatenate([abstract["confs"] for abstract in abstracts])
    lengths = [len(abstract["labels"]) for abstract in abstracts]
    counts = Counter(name for values in features for name in values)
    vectorizer = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count >= MIN_SENTENCES}])
    inputs = vectorizer.transform(features)

    first = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
    unseen = cross_val_predict(
        first,
        inputs,
        labels,
        groups=np.repeat(np.arange(len(lengths)), lengths),
        cv=GroupKFold(N_FOLDS),
        method="predict_proba",
        params={"sample_weight": weights},
    )
    contexts = np.vstack([roles.context_features(part) for part in np.split(unseen, np.cumsum(lengths)[:-1])])
    second = LogisticRegression(max_iter=1000).fit(contexts, labels, weights)
    first.fit(inputs, labels, weights)
    stacked = [np.vstack([model.coef_.T, model.intercept_]) for model in (first, second)]
    return roles.RoleClassifier({name: row for row, name in enumerate(vectorizer.feature_names_)}, *stacked)


def structured_abstracts(papers: Path) -> list[dict]:
    """Return the abstracts that have a heading over every sentence, without those headings."""
    abstracts = []
    for abstract in pd.read_parquet(papers, columns=["abstract"]).abstract:
        sentences = split_sentences(" ".join(abstract.split()))
        labels = roles.roles_by_heading(sentences)
        if all(labels):
            bare = map(roles.without_heading, sentences)
            kept = [(sentence, label) for sentence, label in zip(bare, labels, strict=True) if sentence]
            abstracts.append(dict(zip(("sentences", "labels"), zip(*kept, strict=True), strict=True)))
    return abstracts


def report(name: str, classifier: roles.RoleClassifier, abstracts: list[dict]) -> None:
    """Print the share of sentences that get the right role, and the right facet."""
    predicted = np.concatenate(
        [classifier.predict(abstract["sentences"]).argmax(1) for abstract in abstracts]
    )
    labels = np.array([roles.ROLES.index(label) for abstract in abstracts for label in abstract["labels"]])
    by_role = np.mean(predicted == labels)
    by_facet = np.mean(FACET_OF_ROLE[predicted] == FACET_OF_ROLE[labels])
    commonest = np.bincount(FACET_OF_ROLE[labels]).max() / len(labels)
    print(f"| {name} | {len(abstracts)} | {by_role:.1%} | {by_facet:.1%} | {commonest:.1%} |")


def main() -> None:
    """Fit the classifier, print its accuracy as a Markdown table, and with --write save it in the package."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--structured", type=Path)
    arguments = parser.parse_args()
    classifier = fit(read_abstracts(arguments.folder / "train.jsonl"))
    print("| Data | Abstracts | Right role | Right facet | The commonest facet |\n|---|---:|---:|---:|---:|")
    for split in ("dev", "test"):
        report(f"CSAbstruct, {split}", classifier, read_abstracts(arguments.folder / f"{split}.jsonl"))
    if arguments.structured:
        report("Structured abstracts", classifier, structured_abstracts(arguments.structured))
    if arguments.write:
        classifier.save(roles.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
