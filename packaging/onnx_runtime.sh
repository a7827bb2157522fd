#!/usr/bin/env bash
# Fetches ONNX Runtime into the user's cache, from its makers' packages on PyPI. `phaselens models runtime` runs this.
#   --cpu    fetches the CPU build
#   --gpu    fetches the GPU build and its CUDA libraries, which the programs then prefer
#   --find   prints the path of the library that is there, leaving the fetched GPU build aside
# With none, as ./run calls it, it fetches the CPU build unless there is one or PHASELENS_ONNX is 0, and never fails.
set -uo pipefail
shopt -s nullglob

cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/phaselens
cpu_build=$cache/onnxruntime-cpu
gpu_build=$cache/onnxruntime-gpu
cpu_package='onnxruntime==1.24.2'
gpu_package='onnxruntime-gpu[cuda,cudnn]==1.24.*'

# In the order of core/inference/onnx_api.cpp.
find_library() {
  local library named=("${PHASELENS_ONNXRUNTIME:-}")
  [[ -z ${ONNXRUNTIME_ROOT:-} ]] || named+=("$ONNXRUNTIME_ROOT"/lib{,64}/libonnxruntime.so{.1,})
  for library in "${named[@]}" /usr/local/lib/libonnxruntime.so "$cpu_build"/onnxruntime/capi/libonnxruntime.so.*; do
    [[ -f $library ]] && readlink -f "$library" && return
  done
  return 1
}

require_pip() {
  local installer
  installer=$(dirname "$0")/dependencies.sh
  python3 -m pip --version >/dev/null 2>&1 && return
  # Only a checkout has that.
  [[ -x $installer ]] && "$installer" pip && python3 -m pip --version >/dev/null && return
  echo "ONNX Runtime is fetched with pip, which is missing. Install it (on Debian: python3-pip), and try again." >&2
  return 1
}

# fetch FOLDER ARGUMENTS... The programs never see half an installation. Only libraries are used, so the Python that is
# here need not be able to import the packages.
fetch() (
  require_pip && mkdir -p "$cache" && part=$(mktemp -d "$1.XXXXXX") || exit
  trap 'rm -rf "$part"' EXIT
  python3 -m pip install --disable-pip-version-check --no-compile --only-binary :all: --python-version 3.12 \
    --target "$part" "${@:2}" >&2 || exit
  chmod "$(umask -S)" "$part" && rm -rf "$1" && mv -T "$part" "$1" && printf '%s\n' "$1"/onnxruntime/capi/libonnxruntime.so.*
)

# It is too large to fetch unasked.
advise_gpu_build() {
  [[ ! -d $gpu_build && ! -f $(dirname "$(find_library || echo /)")/libonnxruntime_providers_cuda.so ]] || return 0
  [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]] || return 0
  echo "Networks will not use the NVIDIA card without ONNX Runtime's GPU build. To fetch it (2 GB): $0 --gpu" >&2
}

fetch_if_missing() {
  local log=$cpu_build.log
  [[ ${PHASELENS_ONNX:-} != 0 ]] || return
  advise_gpu_build
  if [[ -n ${ONNXRUNTIME_ROOT:-} ]] && ! compgen -G "$ONNXRUNTIME_ROOT/lib*/libonnxruntime.so*" >/dev/null; then
    echo "ONNXRUNTIME_ROOT is $ONNXRUNTIME_ROOT, but there is no libonnxruntime.so in its lib folder." >&2
  fi
  find_library >/dev/null && return
  # Without a connection, not every start should wait for it.
  [[ -z $(find "$log" -mmin -10 2>/dev/null) ]] || return
  echo "Fetching ONNX Runtime with pip, into $cpu_build (PHASELENS_ONNX=0 skips it)" >&2
  mkdir -p "$cache" || return
  if require_pip && fetch "$cpu_build" --no-deps "$cpu_package" >"$log" 2>&1; then
    rm -f "$log"
  else
    touch "$log"
    echo "That failed (see $log). All but networks will work. It is tried again in ten minutes." >&2
  fi
}

case ${1:-} in
  --cpu) fetch "$cpu_build" --no-deps "$cpu_package" ;;
  --gpu) fetch "$gpu_build" "$gpu_package" ;;
  --find) find_library ;;
  *) fetch_if_missing || true ;;
esac
