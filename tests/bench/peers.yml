# What ./run bench installs to compare with.
name: chalkgrad-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2
  - scipy=1
  - libblas=*=*openblas
  - pytorch-cpu=2
  - jax=0.10
  - jaxlib=*=cpu*
