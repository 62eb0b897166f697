# What ./dev installs into .deps/env. A compiler is added only where the system has no suitable one.
name: radeonml
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The library, besides what dependencies/ builds
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - vulkan-memory-allocator=3.3
  - fmt=12
  - nlohmann_json=3.12
  # NVIDIA's headers. The tests also use the compiler and the disassembler.
  - cuda-cudart-dev_linux-64=13.2
  - cuda-nvrtc-dev=13.2
  - cuda-nvdisasm=13.2
  # OpenCL's headers. PoCL needs older libraries, so ./dev gives it an environment apart.
  - opencl-headers
  # The provider for ONNX Runtime, against the oldest release that takes plugins
  - onnxruntime-cpp=1.24.*=*cpu
  # The command line and the samples
  - cli11=2
  - glslang=16.6  # For its command
  - lcms2=2
  - libjpeg-turbo=3
  - libpng=1.6
  - libtiff=4
  - openexr=3.3.3  # Later builds need a newer libstdc++ than that of g++ 12
  - zlib
  # Building
  - cmake>=3.26
  - ninja
  - ccache
  - patchelf
  - hatchling=1.32
  # Testing. ./dev adds onnx and onnxruntime from PyPI.
  - doctest=2
  - mesa-lavapipe=26.2
  - vulkan-validation-layers=1.4.341
  - python=3.11
  - pip
  - numpy
  - pillow=12
  - sympy  # For ONNX Runtime's quantiser
  # Linting
  - clang-tools=22
  - clang-22  # The compiler's own headers, which clang-tidy needs
  - ruff
  - mypy
