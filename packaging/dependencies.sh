#!/usr/bin/env bash
# Installs the packages that are missing from the named groups, on Debian and its relatives. Where the system's are
# too old, it says so and installs nothing. PHASELENS_DEPENDENCIES=0 skips it.
set -euo pipefail
[[ ${PHASELENS_DEPENDENCIES:-} != 0 ]] || exit 0

# NAME>=VERSION gives the oldest that builds. NAME? is taken only where the system offers it.
declare -A groups=(
  [build]="g++>=12 cmake>=3.25 ninja-build pkg-config ccache libfmt-dev>=9 libcli11-dev>=2.1 nlohmann-json3-dev
           libhwy-dev>=1.0.3 libavformat-dev>=5.1 libavcodec-dev libavutil-dev libswscale-dev opencl-c-headers
           ocl-icd-libopencl1 pocl-opencl-icd libsqlite3-dev zlib1g-dev libopencv-core-dev libopencv-imgproc-dev
           libopencv-video-dev libtiff-dev>=4.5 libopenexr-dev>=3.1 libicu-dev libheif-dev libzip-dev libyaml-cpp-dev
           liblzf-dev libcurl4-gnutls-dev>=7.85 ca-certificates"
  [window]="qt6-base-dev>=6.4 qt6-qpa-plugins qt6-charts-dev qt6-svg-dev qt6-svg-plugins? libqt6opengl6-dev?
            libgl-dev fonts-inter"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev libopencv-dnn-dev ffmpeg oclgrind? python3-numpy python3-opencv
          python3-venv locales time libboost-context-dev libheif-plugin-x265? libgstrtspserver-1.0-dev
          gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-ugly"
  [pip]="python3-pip"
  [lint]="clang-format-19 clang-tidy-22 shellcheck"
  [sanitize]="clang-19 libclang-rt-19-dev llvm-19"
  [package]="dpkg-dev file xz-utils"
  [arm]="g++-aarch64-linux-gnu qemu-user"
)

# The two exclude each other, and either serves.
if [[ $(dpkg-query -W -f '${Status}' libcurl4-openssl-dev 2>/dev/null) == *'ok installed' ]]; then
  groups[build]=${groups[build]/gnutls/openssl}
fi

wanted=()
declare -A group_of=() oldest=() optional=() installed=() offered=()
for group in "$@"; do
  read -r -d '' -a entries <<<"${groups[$group]}" || true
  for entry in "${entries[@]}"; do
    package=${entry%%[>?]*}
    wanted+=("$package")
    group_of[$package]=$group
    [[ $entry != *'>='* ]] || oldest[$package]=${entry#*>=}
    [[ $entry != *'?' ]] || optional[$package]=1
  done
done

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
  needs=$(for package in "${wanted[@]}"; do
    [[ -v optional[$package] ]] || printf ' %s' "$package${oldest[$package]:+>=${oldest[$package]}}"
  done)
  echo "This system has no apt, so nothing is installed for you. It needs the equivalents of:$needs" >&2
  exit 0
fi

while read -r package version status; do
  [[ $status != *'ok installed' ]] || installed[$package]=$version
done < <(dpkg-query -W -f '${Package} ${Version} ${Status}\n' "${wanted[@]}" 2>/dev/null || true)

# Of what is not installed, it leaves out what is optional and not offered.
find_missing() {
  local package version absent=()
  missing=()
  for package in "${wanted[@]}"; do [[ -v installed[$package] ]] || absent+=("$package"); done
  ((${#absent[@]})) || return 0
  while read -r package version; do offered[$package]=$version; done < <(LC_ALL=C apt-cache policy "${absent[@]}" |
    awk '/^[^ ]/ { sub(/:$/, ""); name = $0 } $1 == "Candidate:" && $2 != "(none)" { print name, $2 }')
  for package in "${absent[@]}"; do
    [[ -v optional[$package] && ! -v offered[$package] ]] || missing+=("$package")
  done
}

# With `offers`, apt's lists are fresh, so a package that they lack cannot be had.
refuse_old_system() {
  local package version problems=() is_only_window=1
  for package in "${wanted[@]}"; do
    version=${installed[$package]:-${offered[$package]:-}}
    version=${version#*:}
    if [[ -z $version ]]; then
      [[ ${1:-} == offers && ! -v optional[$package] ]] || continue
      problems+=("$package is not offered")
    elif [[ -v oldest[$package] ]] && dpkg --compare-versions "$version" lt "${oldest[$package]}"; then
      problems+=("$package is ${version%%[-+~]*}, and ${oldest[$package]} or later is needed")
    else
      continue
    fi
    [[ ${group_of[$package]} == window ]] || is_only_window=0
  done
  ((${#problems[@]})) || return 0
  {
    echo "This system's packages are too old or missing, so nothing was installed:"
    printf '  %s\n' "${problems[@]}"
    if ((is_only_window)); then
      echo "Only the window needs these. For the command line alone: PHASELENS_CMAKE_FLAGS=-DPHASELENS_UI=OFF ./run"
    else
      echo "Debian 12 and 13 have all that is needed, and a container of either will do."
    fi
    echo "If you have newer ones of your own, set PHASELENS_DEPENDENCIES=0 to skip this check."
  } >&2
  exit 1
}

find_missing
if ((${#missing[@]} == 0)); then
  refuse_old_system
  exit 0
fi

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    refuse_old_system
    echo "Packages are missing, and there is no sudo. As root, run: $(printf %q "$0") $*" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "Looking for: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq >&2
find_missing
refuse_old_system offers
echo "Installing them" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
