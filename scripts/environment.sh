# Sourced by the other scripts. Installs environment.yml into the user's cache folder, once for each version of that
# file, and puts its tools first on PATH. Sets COGNATE_ROOT, COGNATE_CACHE, COGNATE_ENV and COGNATE_BUILD, and
# the array cmake_options.
# With COGNATE_CUDA=1 it takes environment-cuda.yml, and builds go to build-cuda. With COGNATE_CUDA=wheel it takes
# environment-bundle.yml, and they go to build-bundle.

COGNATE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
COGNATE_CACHE=${COGNATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cognate}
if [ "${COGNATE_CUDA:-0}" = 1 ]; then
  environment_file=environment-cuda.yml environment_size="13 GB" COGNATE_BUILD=$COGNATE_ROOT/build-cuda
  export CONDA_OVERRIDE_CUDA=12.9 # lets it install where there is no driver
elif [ "${COGNATE_CUDA:-0}" = wheel ]; then
  environment_file=environment-bundle.yml environment_size="7 GB" COGNATE_BUILD=$COGNATE_ROOT/build-bundle
else
  environment_file=environment.yml environment_size="6 GB" COGNATE_BUILD=$COGNATE_ROOT/build
fi
COGNATE_ENV=$COGNATE_CACHE/envs/$(sha256sum <"$COGNATE_ROOT/$environment_file" | cut -c1-12)

MICROMAMBA_RELEASE=2.9.0-0
MICROMAMBA_SHA256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

fail() {
  echo "error: $*" >&2
  exit 1
}

# How many files to compile at once: one that includes LibTorch takes up to 2 GB.
count_jobs() {
  awk -v cores="$(nproc)" '/MemAvailable/ { n = int($2 / 2e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}

# Prints the path of the pinned micromamba, after fetching it if need be.
fetch_micromamba() {
  local target=$COGNATE_CACHE/micromamba-$MICROMAMBA_RELEASE/micromamba
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/$MICROMAMBA_RELEASE/micromamba-linux-64
  if [ ! -x "$target" ]; then
    echo "Found no micromamba, mamba or conda; fetching $url" >&2
    mkdir -p "$(dirname "$target")"
    if command -v curl >/dev/null; then
      curl --fail --location --silent --show-error --output "$target.part" "$url"
    else
      wget --quiet --output-document "$target.part" "$url"
    fi || fail "could not download $url; install micromamba, mamba or conda and try again"
    if [ "$(sha256sum <"$target.part" | cut -d' ' -f1)" != "$MICROMAMBA_SHA256" ]; then
      rm -f "$target.part"
      fail "the download of $url has the wrong checksum; try again, or install micromamba, mamba or conda"
    fi
    chmod +x "$target.part"
    mv "$target.part" "$target"
  fi
  echo "$target"
}

install_environment() {
  local tool
  tool=$(type -P micromamba || type -P mamba || type -P conda || fetch_micromamba) || exit 1
  echo "Installing the dependencies into $COGNATE_ENV (about $environment_size, once)" >&2
  rm -rf "$COGNATE_ENV" # what an interrupted installation left
  # The tools write temporary files beside the environment file, so they get a copy outside the checkout.
  cp "$COGNATE_ROOT/$environment_file" "$COGNATE_ENV.yml"
  if [ "$(basename "$tool")" = micromamba ]; then
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$COGNATE_CACHE/mamba} \
      "$tool" create --yes --prefix "$COGNATE_ENV" --file "$COGNATE_ENV.yml"
  else
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --prefix "$COGNATE_ENV" --file "$COGNATE_ENV.yml"
  fi >&2 || fail "$tool could not install $environment_file; see its messages above"
  touch "$COGNATE_ENV/.complete"
}

[ "$(uname -sm)" = "Linux x86_64" ] ||
  fail "these scripts support Linux on x86-64; elsewhere, build with CMake as docs/building.md describes"
mkdir -p "$COGNATE_CACHE/envs"
(
  if command -v flock >/dev/null; then flock 9; fi
  [ -e "$COGNATE_ENV/.complete" ] || install_environment
) 9>"$COGNATE_ENV.lock" || exit 1

export COGNATE_ROOT COGNATE_CACHE COGNATE_ENV COGNATE_BUILD
export PATH=$COGNATE_ENV/bin:$PATH
export CC=$COGNATE_ENV/bin/x86_64-conda-linux-gnu-gcc CXX=$COGNATE_ENV/bin/x86_64-conda-linux-gnu-g++
export CMAKE_PREFIX_PATH=$COGNATE_ENV CMAKE_GENERATOR=Ninja
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_DIR=$COGNATE_CACHE/ccache CCACHE_BASEDIR=$COGNATE_ROOT CCACHE_NOHASHDIR=true
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
export PYTHONNOUSERSITE=1
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PYTHONHOME PYTHONPATH # those of another, activated environment

cmake_options=(-DCMAKE_BUILD_RPATH:STRING="$COGNATE_ENV/lib" -DCOGNATE_WERROR=ON)
if [ "${COGNATE_CUDA:-0}" = 1 ]; then
  # LibTorch's package asks for a CUDA compiler and an architecture, though Cognate calls none.
  cmake_options+=(-DCMAKE_CUDA_COMPILER="$COGNATE_ENV/bin/nvcc" -DCMAKE_CUDA_HOST_COMPILER="$CXX" -DTORCH_CUDA_ARCH_LIST=7.5
    -D{CUDA_TOOLKIT_ROOT_DIR,CUDAToolkit_ROOT}="$COGNATE_ENV/targets/x86_64-linux")
elif [ "${COGNATE_CUDA:-0}" = wheel ]; then
  cmake_options+=(-DTorch_DIR="$COGNATE_ROOT/cmake/wheel" -DCOGNATE_SITE="$COGNATE_ENV/lib/python3.12/site-packages")
fi

# Configures $COGNATE_BUILD unless that is done for this environment, and builds the given targets.
build_targets() {
  if ! grep -qsF "CMAKE_BUILD_RPATH:STRING=$COGNATE_ENV/lib" "$COGNATE_BUILD/CMakeCache.txt" ||
    [ ! -e "$COGNATE_BUILD/build.ninja" ]; then
    cmake --fresh -S "$COGNATE_ROOT" -B "$COGNATE_BUILD" -DCOGNATE_TESTS=ON "${cmake_options[@]}" >&2
  fi
  cmake --build "$COGNATE_BUILD" --target "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(count_jobs)}" >&2
}
