# Everything that builds, tests and lints Cognate on a CPU. scripts/build installs it.
name: cognate
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - gcc_linux-64=14
  - cmake>=3.25
  - ninja
  - ccache
  - nodejs=22  # npm fetches the grammars; tests run transformed programs under Node
  # Libraries
  - libtorch=2.14.1=cpu_mkl*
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
  # Tests and checks
  - gtest=1
  - rapidcheck
  - python=3.13
  - pytorch=2.14.1=cpu_mkl*
  - numpy
  - openjdk=21  # tests run transformed Java, Ruby, PHP and C#
  - ruby=4
  - php=8
  - dotnet-sdk=10
  - pytest
  - pytest-xdist
  - clang-tools=22
  - clang-22  # holds the built-in headers that clang-tidy needs
  - clang-format=22
  - ruff=0.16
  - pip
  - pip:  # these do not solve beside libtorch on conda-forge
      - datasets>=4
      - gguf==0.*
      - ipykernel>=6
      - jsonschema==4.*
      - langchain-core==1.*
      - mteb==2.*
      - mypy==2.*
      - nbclient==0.*
      - onnx==1.*
      - onnxruntime==1.*
      - peft==0.*
      - polars==1.*
      - pyarrow>=21  # built against; conda-forge's libarrow does not solve beside PHP
      - pytrec-eval-terrier==0.*
      - safetensors==0.*
      - scikit-build-core>=0.11
      - scikit-learn==1.*
      - sentence-transformers==5.*
      - sentencepiece==0.2.1
      - tensorboard==2.*
