"""This project's rankers, which learn from the corpus's own enumerations. Only their training needs torch."""
