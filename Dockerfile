# An image with the command and the Python module, from the wheel.
#   docker build -t cognate .
#   docker run --rm --gpus all -v "$PWD:/work" cognate cognate pretrain run.yaml
# hadolint global ignore=DL3008
FROM debian:bookworm-slim AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN --mount=type=cache,target=/root/.cache /source/scripts/wheel

FROM python:3.13-slim
# `cognate mine` and `data.pairs` read commit messages with git.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,from=build,source=/source/dist,target=/dist pip install --no-cache-dir /dist/*.whl
WORKDIR /work
CMD ["cognate", "--help"]
