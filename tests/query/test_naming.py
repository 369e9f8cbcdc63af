"""A typed title or a file names the right paper, or none."""

import pytest
from builders import make_corpus, paper

from citelens import CitelensError, Lens

TITLES = [
    "Denoising Diffusion Probabilistic Models",
    "Attention Is All You Need",
    "YOLOv3: An Incremental Improvement",
    "BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding",
    "Supervised Learning of Implicit Surfaces",
    "Convolutions Are Not Enough for Vision",
    "Text to Image Generation at Scale",
    "PointNet: Deep Learning on Point Sets",
    "wav2vec 2.0: A Framework for Speech Representations",
    "Fast and Accurate Multi-Person Pose Estimation",
    "基于深度学习的图像分类方法研究",
    "Test Time Training",
    "Published as a conference paper SEGAN: SPEECH ENHANCEMENT WITH A RECURRENT GAN",
]
ABSTRACT = (
    "We show that gliding birds save energy by following the thermals above ridges, and we measure how "
    "much of a migration is spent in them. Storks and vultures differ in the height at which they leave."
)
OTHER = "A lemma on knots is proved, from which bounds for the crossing number of every torus link follow."
NOTICE = "This article is distributed under a licence that allows use, sharing and reproduction in any form."


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    root = tmp_path_factory.mktemp("titles")
    records = [paper(f"t{row:02d}", title=title) for row, title in enumerate(TITLES)]
    records += [paper("u-birds", title="Gliding birds", abstract=ABSTRACT, doi="10.1234/birds")]
    records += [paper(name, abstract=NOTICE) for name in ("v1", "v2")]
    make_corpus(root / "few", records)
    return Lens(root).resolver


@pytest.mark.parametrize(
    ("typed", "near"),
    [
        ("Denoising Diffusion Implicit Models", 0),
        ("Attention is not all you need", 1),
        ("Attention is all we need", 1),
        ("Attention is all you need in speech", 1),
        ("YOLOv4: An Incremental Improvement", 2),
        ("YOLOv4", 2),
        ("BART: Pre-training of Deep Bidirectional Transformers for Language Understanding", 3),
        ("Unsupervised Learning of Implicit Surfaces", 4),
        ("Supervised Learning of Explicit Surfaces", 4),
        ("Convolutions Are Enough for Vision", 5),
        ("Image to Text Generation at Scale", 6),
        ("Test to Image Generation at Scale", 6),
        ("PointNet++: Deep Learning on Point Sets", 7),
        ("wav2vec: A Framework for Speech Representations", 8),
        ("Fast Pose Estimation", 9),
        ("Multi-Person Pose Estimation", 9),
        ("Text to Image Generation", 6),
        ("Denoising Diffusion Models", 0),
        ("convolutions", 5),
        ("基于深度学习的图像分割方法研究", 10),
        ("Speech enhancement with a recurrent GCN", 12),
    ],
)
def test_a_different_title_is_refused_with_the_near_ones(resolver, typed, near):
    with pytest.raises(CitelensError, match="has the title") as refusal:
        resolver.resolve(typed)
    assert f"t{near:02d}  {TITLES[near]}" in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "row"),
    [
        ("denoising difusion probablistic model", 0),
        ("Denoising Diffusion Probalistic Models", 0),
        ("denoising diffusion", 0),
        ("Denoising Diffusion Probab", 0),
        ("atention is all yuo need", 1),
        ("text to image generation", 6),
        ("Text to Image Generation at", 6),
        ("Deep Learning on Point Sets", 7),
        ("yolov3", 2),
        ("YOLO v3: an incremental improvment", 2),
        ("bert", 3),
        ("pretraining of deep bidirectional transformers", 3),
        ("bert transformers language understanding", 3),
        ("基于深度学习的图像分类", 10),
        ("segan: speech enhancment with a recurent gan", 12),
    ],
)
def test_a_misspelt_or_partial_title_names_its_paper(resolver, typed, row):
    assert resolver.resolve(typed) == row


def test_a_file_is_recognised_by_its_doi_its_id_or_nearly_its_abstract(resolver):
    birds = resolver.by_id("u-birds")
    assert resolver.corpus_match("Journal of Flight 12", "", None, "https://doi.org/10.1234/BIRDS") == birds
    assert resolver.corpus_match("Gliding birds", "", None, None, "u-birds") == birds
    assert (
        resolver.corpus_match("A new title", "Abstract. " + ABSTRACT.replace("measure", "mea- sure"), None)
        == birds
    )


def test_another_paper_is_not_recognised_by_a_file_name_a_quoted_doi_or_a_shared_notice(resolver):
    assert resolver.corpus_match("On knots", OTHER, None, None, "u-birds") is None
    assert resolver.corpus_match("On knots", "", None, None, "u-birds") is None
    assert resolver.corpus_match("On knots", OTHER, None, "10.1234/birds") is None
    assert resolver.corpus_match("On knots", NOTICE, None) is None
