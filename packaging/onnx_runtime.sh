#!/usr/bin/env bash
# Fetches ONNX Runtime from conda-forge, unless there is one already or PHASELENS_ONNX is 0. That never fails, since
# all else builds without it. With --find, it only prints the folder of its headers and the path of its library.
# With --gpu, it fetches the GPU build and its CUDA libraries from PyPI, which the programs then prefer.
set -uo pipefail
shopt -s nullglob

version=1.24.2
cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/phaselens
fetched=$cache/onnxruntime-$version
gpu_build=$cache/onnxruntime-gpu
gpu_package='onnxruntime-gpu[cuda,cudnn]==1.24.*'

find_installed() {
  local root headers library
  for root in ${ONNXRUNTIME_ROOT:+"$(readlink -m "$ONNXRUNTIME_ROOT")"} /usr/local /usr "$fetched"; do
    [[ $root != "$fetched" || -f $root/complete ]] || continue
    for headers in "$root"/include{,/onnxruntime,/onnxruntime/core/session}; do
      for library in "$root"/lib{,64,/*-linux-gnu}/libonnxruntime.so{.1,}; do
        [[ -f $headers/onnxruntime_cxx_api.h && -f $library ]] || continue
        printf '%s\n' "$headers" "$library"
        return 0
      done
    done
  done
  return 1
}

# Only libraries are taken from these packages, so the Python that is here need not be able to import them.
pip_install() {
  python3 -m pip --version || "$(dirname "$0")/dependencies.sh" pip || return
  python3 -m pip install --no-compile --only-binary :all: --python-version 3.12 "$@"
}

# conda-forge's library needs GCC 14's libstdc++, and the programs have loaded the system's by then. Where that is
# older, as on Debian 12, the library of the makers' own Python package takes its place. That has no headers.
suit_library_to_system() {
  local problems
  problems=$(LD_PRELOAD=$(c++ -print-file-name=libstdc++.so.6) ldd "$fetched/lib/libonnxruntime.so.1" 2>&1)
  [[ $problems == *"not found"* ]] || return 0
  pip_install --no-deps --target "$fetched/python" "onnxruntime==$version" || return
  rm "$fetched"/lib/libonnxruntime.so* &&
    mv "$fetched/python/onnxruntime/capi/libonnxruntime.so.$version" "$fetched/lib/libonnxruntime.so.1" &&
    rm -r "$fetched/python"
}

fetch() {
  timeout --foreground 600 "$installer" create --yes --quiet --prefix "$fetched" --override-channels \
    --channel conda-forge "onnxruntime-cpp=$version=*_cpu" && suit_library_to_system && touch "$fetched/complete"
}

# The programs never see half an installation.
fetch_gpu_build() {
  rm -rf "$gpu_build.part"
  pip_install --target "$gpu_build.part" "$gpu_package" && rm -rf "$gpu_build" && mv "$gpu_build.part" "$gpu_build"
}

# It is too large to fetch unasked.
advise_gpu_build() {
  local library
  library=${PHASELENS_ONNXRUNTIME:-$(find_installed | tail -n 1)}
  [[ ! -d $gpu_build && ! -f $(dirname "$(readlink -m "${library:-/}")")/libonnxruntime_providers_cuda.so ]] || return 0
  [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]] || return 0
  echo "Networks will not use the NVIDIA card without ONNX Runtime's GPU build. To fetch it (2 GB): $0 --gpu" >&2
}

case ${1:-} in
  --find)
    find_installed
    exit 0
    ;;
  --gpu)
    fetch_gpu_build
    exit
    ;;
esac
[[ ${PHASELENS_ONNX:-} != 0 ]] || exit 0
advise_gpu_build
if [[ -n ${ONNXRUNTIME_ROOT:-} && $(find_installed) != "$(readlink -m "$ONNXRUNTIME_ROOT")"/* ]]; then
  echo "ONNXRUNTIME_ROOT is $ONNXRUNTIME_ROOT, but ONNX Runtime's include and lib folders are not there." >&2
fi
find_installed >/dev/null && exit 0

installer=$(type -P micromamba mamba conda | head -n 1)
if [[ -z $installer ]]; then
  echo "Networks need ONNX Runtime: install micromamba, mamba or conda, or set ONNXRUNTIME_ROOT. All else works." >&2
  exit 0
fi
# Without a connection, not every start should wait for it.
[[ -z $(find "$fetched.log" -mmin -10 2>/dev/null) ]] || exit 0

echo "Installing ONNX Runtime $version from conda-forge, in $fetched (PHASELENS_ONNX=0 skips it)" >&2
mkdir -p "$(dirname "$fetched")" || exit 0
rm -rf "$fetched"
if fetch >"$fetched.log" 2>&1; then
  rm -f "$fetched.log"
else
  rm -rf "$fetched"
  echo "That failed (see $fetched.log), so this build cannot run networks. It is tried again in ten minutes." >&2
fi
