#!/usr/bin/env bash
# make_archive.sh BUILD_DIR OUT_DIR packs the built phaselens-gpu-kit and its clips as OUT_DIR/phaselens-gpu-kit.tar.xz.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
build=$1
archive=$2/phaselens-gpu-kit.tar.xz
most_bytes=25000000

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
kit=$staging/phaselens-gpu-kit
mkdir -p "$kit" "$2"

# Names stay, for compute-sanitizer's backtraces.
strip --strip-debug -o "$kit/check" "$build/bin/phaselens-gpu-kit"
libraries=$(objdump -p "$kit/check" | awk '$1 == "NEEDED" && $2 !~ /^(libc\.|libm\.|ld-linux)/ { print $2 }')
if [[ -n $libraries ]]; then
  echo "The kit must need only the C library, but it links: ${libraries//$'\n'/ }" >&2
  exit 1
fi
glibc=$(objdump -p "$kit/check" | grep -o 'GLIBC_[0-9.]*[0-9]' | sort -V | tail -n 1)

"$kit/check" --make-clip
"$kit/check" --make-clip --small
cp "$build"/lib/phaselens/*.{so,py} "$kit"
strip "$kit"/*.so
cp "$here/peers.py" "$here/../../LICENSE" "$kit"
cp "$here/../../docs/gpu.md" "$kit/README.md"

tar -C "$staging" --owner=0 --group=0 --sort=name -cJf "$staging/archive" phaselens-gpu-kit
bytes=$(stat -c %s "$staging/archive")
if ((bytes >= most_bytes)); then
  echo "The kit has $bytes bytes, and must stay under $most_bytes." >&2
  exit 1
fi
mv "$staging/archive" "$archive"
echo "$archive: $(numfmt --to=si --suffix=B "$bytes"). It needs glibc ${glibc#GLIBC_} or later."
