# For scripts/gpu-bundle and scripts/wheel: the libraries of environment.yml, but LibTorch from the torch wheel.
name: cognate-bundle
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - gcc_linux-64=14
  - sysroot_linux-64=2.28  # the oldest glibc that the wheel runs on
  - cmake>=3.25
  - ninja
  - ccache
  - patchelf
  - xz
  - nodejs=22  # npm fetches the grammars
  # Libraries
  - libsentencepiece=0.2.1  # pinned: replaying subword samples needs its internal generator
  - libtree-sitter=0.26
  - simdjson=4
  - simdutf=8
  - nlohmann_json=3
  - yaml-cpp=0.8
  - cli11=2
  - spdlog=1
  - xxhash=0.8
  - zlib=1
  - libhwy=1
  - pcre2=10
  - libutf8proc=2
  - libcurl=8
  # The bundle carries the tests of the kernels
  - gtest=1
  - rapidcheck
  - python=3.12
  - pip
  - pip:
      - torch==2.11.0  # PyPI's is the build for CUDA 13.0
      - cuda-toolkit[crt,cccl]==13.0.*  # the headers that its own include
      - pyarrow>=21  # the wheel carries its libraries
      - pytest
      - wheel==0.*
