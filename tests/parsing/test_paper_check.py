"""What is no paper is refused with its cause, and papers of every form and language pass."""

import random

import pytest

from citelens.parsing.paper_check import why_not_a_paper

ABSTRACT = (
    "The growth of coastal pines depends on fog, but the size of the effect is unknown. We measured the rings of "
    "four hundred trees on the northern slopes, and compared them with the records of the nearest lighthouse. "
    "The widest rings formed in the foggiest summers, and the effect was strongest in the youngest stands. The "
    "results suggest that the loss of fog will slow the recovery of the forest after the fires of the last decade."
)
SENTENCES = ABSTRACT.split(". ")
KEYWORDS = [
    "transformer",
    "attention",
    "diffusion",
    "learning",
    "benchmark",
    "scaling",
    "pretraining",
    "retrieval",
    "alignment",
    "reasoning",
    "generative",
    "multimodal",
    "contrastive",
    "adversarial",
    "embedding",
    "optimization",
    "neural",
    "network",
    "robust",
    "efficient",
]
LOREM = (
    "Lorem ipsum dolor sit amet, consectetur adipiscing elit. Fusce tristique nibh vel ligula blandit, non "
    "pulvinar tellus egestas. Donec mauris purus, feugiat in sapien."
)
ENTRIES = "\n".join(
    f"{name}, A. and Lind, B. ({2001 + number}). {KEYWORDS[number]} of {KEYWORDS[-number]}. Tree Letters, {number}(2), 1-9."
    for number, name in enumerate(["Okoro", "Wu", "Roy", "Diaz", "Abe", "Katz", "Noor", "Berg", "Ito"])
)
RECIPE = """Ingredients: two onions, a tin of tomatoes, 2 tbsp oil and a pinch of salt. Warm the oil in a saucepan, add
the chopped onions and stir for five minutes. Add the tomatoes and simmer until thick. Serves 4."""
MINUTES = """Present: Ada, Bo and Chen. Apologies: Dara. The minutes of the last meeting were approved. Bo reported that
the freezer is broken and that the data for the paper are late. Action item: Chen orders one. Next meeting: 3 May."""
INVOICE = """Bill to: Tree Works Ltd. Invoice number 2041. Two days of pruning at a unit price of 300. Subtotal 600, VAT
120, total due 720. Payment terms: thirty days."""
CV = """Education\nPhD in Ecology, 2015\nWork experience\nPostdoctoral researcher, 2016-present, working on models of
tree growth\nSkills\nStatistics, climbing\nLanguages\nFluent in Swedish"""
LETTER = """Hello Bo, I hope you got home safely. My sister says that she found your scarf in the car, and I will bring
it on Sunday if you are in. Please tell me when the train leaves, as I have lost the timetable again."""


def shuffled(items, n):
    return random.Random(0).choices(items, k=n)


@pytest.mark.parametrize(
    ("parts", "n_references", "reason"),
    [
        (
            ["Scaling", "", "Introduction", "We scale large language models to new tasks. " * 300],
            30,
            "repeats",
        ),
        (["Fog", ABSTRACT, "Results", ". ".join(shuffled(SENTENCES, 100))], 30, "repeats"),
        (["Fog", " ".join(f"Run {n} shows that our method is best." for n in range(90))], 0, "repeats"),
        (["Saturday", "milk\neggs\n2 kg of flour\napples\nsoap\ncoffee\nbin bags"], 0, "list of short items"),
        (["Shopping list", ""], 0, "headed 'Shopping list'"),
        (["Tomato sauce", RECIPE], 0, "a recipe"),
        (["Group, 5 April", MINUTES], 0, "minutes"),
        (["Tree Works", INVOICE], 0, "an invoice"),
        (["Ada Okoro", "", "", CV], 4, "curriculum vitae"),
        (["Sunday", LETTER], 0, "a letter"),
        (["A study", LOREM], 30, "lorem ipsum"),
        (["A study", " ".join(shuffled(KEYWORDS, 150))], 30, "do not form sentences"),
        (["A study", " ".join(shuffled(ABSTRACT.split(), 200))], 30, "do not form sentences"),
        (["Eine Studie", " ".join(shuffled([f"wort{n}" for n in range(400)], 2000))], 30, "do not form"),
        (["Reading", "", "", ENTRIES], 0, "only a list of references"),
        (["References", ""], 30, "only a list of references"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_paper_is_refused_with_the_cause(parts, n_references, reason):
    assert reason in why_not_a_paper(parts, n_references)


@pytest.mark.parametrize(
    "parts",
    [
        ["Fog and pines", ""],
        ["Shopping lists and impulse buying", ""],
        ["Fog and pines", ABSTRACT],
        [
            "Hosts",
            ABSTRACT + " The in-host load, the $k$ of the in-host model and the $r$ in the on-site one.",
        ],
        ["Fog and pines", ABSTRACT, "Summary", ABSTRACT],
        [
            "Primes",
            "Let $p$ be a prime and $G$ a finite $p$-group. We prove that $|Z(G)| > 1$ if $G$ acts on $X$.",
        ],
        [
            "Oven temperature and the crumb of rye bread",
            "We compared loaves from the same ingredients, baked in an oven at three temperatures. Samples were "
            "chopped and analysed, and a model of the data predicts density. The results suggest a significant "
            "effect of heat on structure, which experiments on wheat had not revealed.",
        ],
        [
            "Nebel und Kiefern",
            "Das Wachstum der Kiefern an der Küste hängt vom Nebel ab. Wir haben die Jahresringe von vierhundert "
            "Bäumen vermessen und mit den Aufzeichnungen eines Leuchtturms verglichen. Die breitesten Ringe "
            "entstanden in nebligen Sommern, vor allem in jungen Beständen.",
        ],
        [
            "雾与松树",
            "沿海松树的生长依赖于雾，但其影响程度尚不清楚。我们测量了北坡四百棵树的年轮，并与灯塔的记录进行比较。"
            "结果表明，最宽的年轮形成于多雾的夏季，幼林中的效应最为明显，雾的减少将延缓森林的恢复。",
        ],
    ],
    ids=lambda parts: parts[0],
)
def test_a_paper_passes_however_short_and_in_any_language(parts):
    assert why_not_a_paper(parts, 0) is None
