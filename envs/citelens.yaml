# The jobs' environment. citelens.post-deploy.sh adds the package and the dependencies that pyproject.toml lists.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
