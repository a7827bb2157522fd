#!/usr/bin/env bash
# try_bare_debian.sh FOLDER, as root, after ./run gpu-kit. Makes a bare Debian 12 in FOLDER, with PoCL and the OpenCL loader.
# There an ordinary user runs the kit's check, into FOLDER/tmp/results.
set -euo pipefail

checkout=$(dirname "$(readlink -f "$0")")/../..
root=$1

as_root() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }

[[ -d $root/etc ]] || debootstrap --variant=minbase bookworm "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
as_root apt-get install -y -qq --no-install-recommends pocl-opencl-icd ocl-icd-libopencl1 >/dev/null
[[ -d $root/home/newcomer ]] || as_root useradd --create-home newcomer
mount -t proc proc "$root/proc"
trap 'umount --quiet "$root/proc" "$root/sys"' EXIT
mount -t sysfs -o ro sysfs "$root/sys"

# From outside, as a bare Debian has no xz.
tar -C "$root/opt" -xf "${PHASELENS_BUILD_DIR:-$checkout/build}/packages/phaselens-gpu-kit.tar.xz"
as_root su - newcomer -c '/opt/phaselens-gpu-kit/check /tmp/results'
