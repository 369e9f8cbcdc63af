"""Suggest what a draft or a sentence fails to cite. `answer` puts the other modules together."""
