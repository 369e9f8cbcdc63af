"""The figures that Hirako, Sasano and Takeda report in their table 1, by method, corpus and metric."""

LONGFORMER = "allenai/longformer-base-4096"  # the checkpoint of their `longformer`


def _figures(*, cl: tuple[float, ...], bio: tuple[float, ...]) -> dict[str, dict[str, float]]:
    metrics = ("rho", "mse", "mse_star", "5%@5%", "5%@25%", "10%@10%", "10%@50%")
    return {"cl": dict(zip(metrics, cl, strict=True)), "bio": dict(zip(metrics, bio, strict=True))}


PUBLISHED = {
    "bert_abstract": _figures(
        cl=(37.0, 1.295, 1.082, 28.8, 69.2, 34.1, 83.9),
        bio=(34.7, 0.517, 0.518, 48.8, 82.1, 47.4, 86.0),
    ),
    "bert_first": _figures(
        cl=(38.5, 1.246, 1.028, 29.0, 71.5, 34.6, 86.0),
        bio=(38.4, 0.484, 0.489, 49.5, 85.8, 51.5, 87.8),
    ),
    "schubert": _figures(
        cl=(37.5, 0.983, 0.987, 24.7, 62.3, 29.0, 82.2),
        bio=(27.2, 0.663, 0.613, 32.2, 65.6, 35.5, 74.4),
    ),
    "longformer": _figures(
        cl=(37.9, 1.245, 1.046, 27.9, 74.3, 34.6, 85.8),
        bio=(39.1, 0.479, 0.484, 50.3, 84.7, 49.6, 86.4),
    ),
    "hier_first_mean": _figures(
        cl=(42.6, 1.184, 0.955, 33.1, 74.0, 38.3, 86.7),
        bio=(39.4, 0.45, 0.448, 51.4, 86.5, 51.4, 90.2),
    ),
    "hier_first_transformer": _figures(
        cl=(43.6, 1.228, 0.976, 33.6, 76.7, 38.4, 88.1),
        bio=(40.9, 0.452, 0.453, 52.7, 87.8, 51.4, 90.8),
    ),
    "hier_split_mean": _figures(
        cl=(42.9, 1.157, 0.958, 32.7, 75.4, 37.3, 87.3),
        bio=(38.5, 0.467, 0.461, 51.0, 86.7, 49.6, 88.2),
    ),
    "hier_split_transformer": _figures(
        cl=(43.2, 1.17, 0.985, 34.2, 74.0, 37.8, 87.8),
        bio=(40.7, 0.456, 0.457, 52.1, 89.1, 50.3, 91.0),
    ),
}
