#!/usr/bin/env bash
# Prints the folder of ONNX Runtime's headers, which only the stub needs. Unless given --find, it first has micromamba,
# mamba or conda install them if they are missing. It fails if there are none.
set -uo pipefail

version=1.24.2
fetched=${XDG_CACHE_HOME:-$HOME/.cache}/phaselens/onnxruntime-$version

find_headers() {
  local root headers
  for root in ${ONNXRUNTIME_ROOT:+"$(readlink -m "$ONNXRUNTIME_ROOT")"} /usr/local /usr "$fetched"; do
    [[ $root != "$fetched" || -f $root/complete ]] || continue
    for headers in "$root"/include{,/onnxruntime,/onnxruntime/core/session}; do
      grep -qs SessionGetMemoryInfoForInputs "$headers/onnxruntime_c_api.h" && echo "$headers" && return
    done
  done
  return 1
}

find_headers && exit
installer=$(type -P micromamba mamba conda | head -n 1)
[[ ${1:-} != --find && ${PHASELENS_ONNX:-} != 0 && -n $installer ]] || exit 1
echo "Installing ONNX Runtime's headers from conda-forge, in $fetched" >&2
rm -rf "$fetched"
timeout --foreground 600 "$installer" create --yes --quiet --prefix "$fetched" --override-channels \
  --channel conda-forge "onnxruntime-cpp=$version=*_cpu" >&2 && touch "$fetched/complete" && find_headers
