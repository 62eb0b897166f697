# What ./dev train installs into .deps/training.
name: radeonml-training
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13
  - numpy=2.4
  - pillow=12.3
  - onnx=1.22
