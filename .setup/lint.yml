# What ./run lint installs. The versions are pinned because another one would format and warn differently.
name: chalkgrad-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22.1
  - clang-tools=22.1
  - ruff=0.16
  - mypy=2
  - numpy=2
  - shellcheck=0.11
  - biome=2.4
