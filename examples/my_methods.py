"""A forecaster and a ranker as a plug-in. To use them, put `plugins: [my_methods.py]` in a config."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsRegressor

from citelens.plugins import Forecaster, Ranker, monthly


def predict(corpus, subset, settings, seed):
    """Forecast a paper's label as the mean label of the training papers with the nearest abstracts."""
    abstracts = corpus.details("abstract").abstract
    tfidf = TfidfVectorizer(sublinear_tf=True).fit(abstracts[subset.train])
    model = KNeighborsRegressor(settings["neighbours"], metric="cosine")
    model.fit(tfidf.transform(abstracts[subset.train]), subset.labels)
    return model.predict(tfidf.transform(abstracts[subset.test]))


def fit(task, inputs):
    """Score each paper by how many references it shares with the query's given paper."""
    links, n = task.links, task.n_papers
    cites = sparse.csr_matrix((np.ones(len(links)), (links.citing, links.cited)), (n, n))
    return lambda queries: (cites[queries.given.to_numpy()] @ cites.T).toarray()


knn = Forecaster(name="knn", backtest=monthly(predict), settings={"neighbours": [5, 20]}, grid=["neighbours"])
coupling = Ranker(name="coupling", fit=fit)
