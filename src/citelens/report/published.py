"""The studies' own figures, for the corpora that they were measured on."""

from citelens.config.forecast import NEURAL_METHODS

LONGFORMER = "allenai/longformer-base-4096"

# Hirako, Sasano and Takeda, table 1. Rows follow NEURAL_METHODS and columns follow METRICS.
_FORECAST = {
    "cl": [
        (37.0, 1.295, 1.082, 28.8, 69.2, 34.1, 83.9),
        (38.5, 1.246, 1.028, 29.0, 71.5, 34.6, 86.0),
        (37.5, 0.983, 0.987, 24.7, 62.3, 29.0, 82.2),
        (37.9, 1.245, 1.046, 27.9, 74.3, 34.6, 85.8),
        (42.6, 1.184, 0.955, 33.1, 74.0, 38.3, 86.7),
        (43.6, 1.228, 0.976, 33.6, 76.7, 38.4, 88.1),
        (42.9, 1.157, 0.958, 32.7, 75.4, 37.3, 87.3),
        (43.2, 1.170, 0.985, 34.2, 74.0, 37.8, 87.8),
    ],
    "bio": [
        (34.7, 0.517, 0.518, 48.8, 82.1, 47.4, 86.0),
        (38.4, 0.484, 0.489, 49.5, 85.8, 51.5, 87.8),
        (27.2, 0.663, 0.613, 32.2, 65.6, 35.5, 74.4),
        (39.1, 0.479, 0.484, 50.3, 84.7, 49.6, 86.4),
        (39.4, 0.450, 0.448, 51.4, 86.5, 51.4, 90.2),
        (40.9, 0.452, 0.453, 52.7, 87.8, 51.4, 90.8),
        (38.5, 0.467, 0.461, 51.0, 86.7, 49.6, 88.2),
        (40.7, 0.456, 0.457, 52.1, 89.1, 50.3, 91.0),
    ],
}
FORECAST = {corpus: dict(zip(NEURAL_METHODS, rows, strict=False)) for corpus, rows in _FORECAST.items()}

# Kobayashi and Matsumoto, table 3, by corpus and protocol.
RANKERS = ("fasttext", "line", "facet_text", "facet_line")
ECCP = {("acl", "sampled"): dict(zip(RANKERS, (0.44, 0.46, 0.51, 0.58), strict=True))}
