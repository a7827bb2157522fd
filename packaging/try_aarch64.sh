#!/usr/bin/env bash
# Cross-compiles the self-test and the capture library for aarch64, and runs its small checks under qemu on `cpu`.
set -euo pipefail

checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${PHASELENS_BUILD_DIR:-$checkout/build}/aarch64
export CCACHE_BASEDIR=$checkout

"$checkout/packaging/dependencies.sh" build arm
cmake -S "$checkout" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DPHASELENS_STANDALONE=ON -DPHASELENS_CUDA=OFF -DPHASELENS_UNITY=ON \
  -DPHASELENS_WERROR=ON
cmake --build "$build" --parallel "$(nproc)"
# The core of a Jetson Nano, which has no more than every aarch64 processor does.
qemu-aarch64 -cpu cortex-a57 -L /usr/aarch64-linux-gnu "$build/bin/phaselens-selftest" --device cpu --small
