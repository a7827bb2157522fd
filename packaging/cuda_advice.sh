#!/usr/bin/env bash
# For a build without a working nvcc: says which toolkit suits the NVIDIA card, if there is one.
set -euo pipefail

if ! card=$(nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv,noheader 2>/dev/null | head -n 1); then
  for device in /sys/bus/pci/devices/*; do
    if [[ $(cat "$device/vendor" 2>/dev/null) == 0x10de && $(cat "$device/class") == 0x03* ]]; then
      echo "There is an NVIDIA card, but no working driver. Install one (on Debian: nvidia-driver) and run this again."
      break
    fi
  done
  exit 0
fi

IFS=, read -r name capability driver <<<"${card//, /,}"
architecture=${capability/./}
branch=${driver%%.*}
[[ $architecture =~ ^[0-9]+$ && $branch =~ ^[0-9]+$ ]] || exit 0
glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null || echo 0)

# CUDA 13 needs driver 580 and compute capability 7.5; CUDA 12 needs 525 and 5.0; Blackwell needs 12.8.
if ((architecture < 50)); then
  advice="It is too old for CUDA 12 and 13."
elif ((architecture >= 75 && branch >= 580)); then
  advice="Install CUDA Toolkit 13, and run this again."
elif ((${glibc##*.} >= 41 && architecture >= 75)); then
  advice="CUDA 12 does not compile with $glibc. Update the driver to 580 or later, then install CUDA Toolkit 13."
elif ((${glibc##*.} >= 41)); then
  advice="It needs CUDA 12, which does not compile with $glibc. Build in a container of Debian 12."
elif ((branch < 525)); then
  advice="Update the driver to 525 or later, then install CUDA Toolkit 12."
elif ((architecture >= 100)); then
  advice="Install CUDA Toolkit 12.8 or 12.9, and run this again."
else
  advice="Install CUDA Toolkit 12, and run this again."
fi
echo "Found $name (compute capability $capability, driver $driver). $advice"
echo "Meanwhile the card is used through OpenCL (on Debian that needs nvidia-opencl-icd)."
