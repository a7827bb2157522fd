#!/usr/bin/env bash
# Installs the Debian packages that are missing from the named groups: build, test, lint, sanitize, package.
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config ccache libfmt-dev libcli11-dev nlohmann-json3-dev libhwy-dev
           libavformat-dev libavcodec-dev libavutil-dev libswscale-dev opencl-c-headers ocl-icd-libopencl1
           pocl-opencl-icd qt6-base-dev qt6-qpa-plugins qt6-charts-dev libqt6opengl6-dev libgl-dev
           qt6-svg-dev fonts-inter libsqlite3-dev zlib1g-dev
           libopencv-core-dev libopencv-imgproc-dev libopencv-video-dev libtiff-dev libopenexr-dev libicu-dev
           libheif-dev libzip-dev libyaml-cpp-dev liblzf-dev libcurl4-gnutls-dev ca-certificates"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev
          libopencv-dnn-dev ffmpeg oclgrind python3-numpy python3-opencv python3-venv locales time
          libboost-context-dev libgstrtspserver-1.0-dev
          gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-ugly"
  [pip]="python3-pip"
  [lint]="clang-format-19 clang-tidy-22 shellcheck"
  [sanitize]="clang-19 libclang-rt-19-dev llvm-19"
  [package]="dpkg-dev file xz-utils"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a packages <<<"${groups[$group]}" || true
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed for you. It needs the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing: ${missing[*]}" >&2
as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
