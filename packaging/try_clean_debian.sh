#!/usr/bin/env bash
# try_clean_debian.sh SUITE FOLDER [STEP...], as root. Makes a bare Debian (bookworm or trixie) in FOLDER, where an
# ordinary user tries this checkout's last commit. Running it again keeps what was built. The steps are:
#   clone     ./run, and then the trials below
#   tests     ./run test
#   packages  ./run package, and the trials of both packages in a second bare root, FOLDER-package
set -euo pipefail

# Mounts then end with this script, however it ends.
[[ -n ${PHASELENS_OWN_MOUNTS:-} ]] || PHASELENS_OWN_MOUNTS=1 exec unshare --mount "$0" "$@"

checkout=$(dirname "$(readlink -f "$0")")/..
suite=$1
folder=$2
steps=${*:3}
clone='my clone'

as_root() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
as_user() { as_root su - newcomer -c "set -ex; $1"; }
install() { as_root apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }

enter() {
  root=$1
  [[ -d $root/etc ]] || debootstrap --variant=minbase --include=sudo,ca-certificates "$suite" "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  [[ -d $root/home/newcomer ]] || as_root useradd --create-home --shell /bin/bash newcomer
  echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/newcomer"
  mountpoint -q "$root/proc" && return
  mount -t proc proc "$root/proc"
  mount -t sysfs -o ro sysfs "$root/sys"
  mount -t tmpfs tmpfs "$root/dev/shm"
}

# Files that have not changed keep their times.
update_clone() {
  enter "$folder"
  local fresh
  fresh=$(mktemp -d)
  git -C "$checkout" archive HEAD | tar -x -C "$fresh"
  rsync --recursive --links --perms --checksum --delete --exclude /build "$fresh/" "$root/home/newcomer/$clone"
  rm -r "$fresh"
  as_root chown -R newcomer "/home/newcomer/$clone"
}

try_command_line() {
  as_user "rm -rf scene; $1 sample scene --length 20 --width 480 --height 270 --no-depth
    $1 track scene/video.mp4 --queries scene/queries.csv --truth scene/truth.csv | grep Jaccard
    $1 models get resnet18
    $1 model resnet18 scene/video.mp4 | grep 'CPU provider'"
}

try_recording() {
  install python3-pyopencl pocl-opencl-icd
  as_user "$1 record -- python3 $2/allocation.py 2>&1 | grep -A2 'Verdict.*Allocating'"
}

# The window tracks the sample and keeps the timings, which are there once it has run. Its icons need Qt's SVG plugin.
# The screen is left in the user's screen.xwd.
try_window() {
  install xvfb xauth
  as_user "rm -f seen.phaselens*
    xvfb-run -a -s '-screen 0 1366x768x24 -fbdir .' sh -c '$1-ui --record seen.phaselens & trap \"kill \$!\" EXIT
      for try in \$(seq 300); do
        sleep 1; $1 report seen.phaselens 2>/dev/null || continue
        cp Xvfb_screen0 screen.xwd; grep -m1 libqsvgicon /proc/\$!/maps; exit
      done; exit 1'"
}

try_clone() {
  update_clone
  as_user "cd '$clone'; ./run; ln -sfn \"\$PWD\" ~/checkout"
  try_command_line checkout/build/bin/phaselens
  try_window checkout/build/bin/phaselens
  try_recording checkout/build/bin/phaselens checkout/examples
}

try_tests() {
  update_clone
  as_user "cd '$clone'; ./run test"
}

try_packages() {
  update_clone
  as_user "cd '$clone'; ./run package"
  enter "$folder-package"
  cp "$folder/home/newcomer/$clone"/build/packages/*.{deb,tar.gz} "$root/tmp"
  as_root apt-get update -qq
  as_root apt-get purge -y -qq --autoremove '?name(^phaselens$)' python3-pyopencl pocl-opencl-icd xvfb >/dev/null
  install python3-pip
  as_user "rm -rf phaselens-* .cache/phaselens/onnxruntime*; tar -xf /tmp/*.tar.gz; phaselens-*/bin/phaselens models runtime"
  try_command_line 'phaselens-*/bin/phaselens'

  install "/tmp/$(basename "$root"/tmp/*.deb)"
  as_user 'rm -r .cache/phaselens/onnxruntime*; phaselens models runtime'
  try_command_line phaselens
  try_window phaselens
  try_recording phaselens /usr/share/doc/phaselens/examples
}

for step in ${steps:-clone tests packages}; do
  "try_$step"
  echo "Passed on $suite: $step"
done
