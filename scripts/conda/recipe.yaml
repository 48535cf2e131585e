# rattler-build build --recipe scripts/conda/recipe.yaml --output-dir ~/cognate-channel
package:
  name: cognate
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    env:  # npm fetches the grammars, perhaps through a proxy with its own certificate
      NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
    content:
      - >-
        cmake -S . -B build-conda -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
        -DCMAKE_CXX_FLAGS= -DCMAKE_C_FLAGS= -DCOGNATE_PYTHON_DIR="$SP_DIR/cognate"
      - cmake --build build-conda --parallel "$CPU_COUNT"
      - cmake --install build-conda --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - gcc_linux-64 14.*
    - cmake >=3.25
    - ninja
    - nodejs 22.*
  host:
    - python 3.13.*
    - libtorch ==2.14.1 cpu_mkl*
    - libsentencepiece ==0.2.1
    - libtree-sitter 0.26.*
    - simdjson 4.*
    - simdutf 8.*
    - nlohmann_json 3.*
    - yaml-cpp 0.8.*
    - cli11 >=2.6,<3
    - spdlog 1.*
    - fmt
    - xxhash 0.8.*
    - zlib 1.*
    - libhwy 1.*
    - pcre2 10.*
    - libutf8proc 2.*
    - libcurl 8.*
    - libparquet >=24
  run:
    - python 3.13.*
    - numpy
    - libtorch ==2.14.1 cpu_mkl*
    - libsentencepiece ==0.2.1
    - ${{ pin_compatible('libtree-sitter', upper_bound='x.x') }}

tests:
  - script:
      - cognate --version
      - cd "$CONDA_PREFIX/share/cognate"
      - cognate plan configs/cpu.yaml
      - python -c "import cognate; assert len(cognate.augment('let a = 1', 'javascript', 0)) == 2"

about:
  summary: Trains contrastive encoders of source code
