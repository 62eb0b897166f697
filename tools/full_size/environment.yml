# What ./dev full-size installs into .deps/full-size.
name: radeonml-full-size
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13
  - torchvision=0.28.*=cpu*
  - transformers=5.17
  - timm=1.0
  - pip  # For ONNX's and ONNX Runtime's packages, of which conda-forge has older ones
