#!/usr/bin/env bash
# trim_archive.sh PROGRAM FOLDER. Debian's FFmpeg, OpenCV and ICU link large libraries that PhaseLens never calls. This
# puts a stub in the place of each, so that the loader is content, and removes what only they needed.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

program=$1
folder=$2
# Encoders that it does not choose, speech, SVG, two modules of OpenCV, and ICU's tables, which detection does not read.
unused=(x265 SvtAv1Enc rav1e xvidcore codec2 rsvg-2 cairo opencv_dnn opencv_calib3d icudata)

imports=$(nm --dynamic --undefined-only --format=just-symbols "$program" "$folder"/*.so* | sort -u)

stub_source() {
  local symbol type size
  cat <<END
#include <cstdio>
#include <cstdlib>
[[noreturn]] static void refuse() {
  std::fputs("phaselens: that needs $1, which this archive leaves out. The .deb and a clone have it.\\n", stderr);
  std::_Exit(1);
}
END
  nm --dynamic --defined-only --format=posix "$folder/$1" | sort | join - <(echo "$imports") |
    while read -r symbol type _ size; do
      if [[ $type != [TW] ]]; then
        echo "extern \"C\" { alignas(16) char ${symbol}[0x$size]; }"
      elif [[ $1 == libx265* ]]; then
        # FFmpeg and libheif ask it what it can do as they start.
        echo "extern \"C\" void* $symbol() { return nullptr; }"
      else
        echo "extern \"C\" void $symbol() { refuse(); }"
      fi
    done
}

for name in "${unused[@]}"; do
  for library in "$folder/lib$name".so.*; do
    [[ ! -L $library ]] || continue
    soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
    stub_source "$soname" | c++ -x c++ - -shared -fPIC -s -Wl,-soname,"$soname" -o "$library.stub"
    mv "$library.stub" "$library"
  done
done

loaded=$(LD_LIBRARY_PATH=$folder ldd -r "$program" 2>&1)
if grep -E 'not found|undefined symbol' <<<"$loaded" >&2; then exit 1; fi
kept=$(sed -En 's/.* => (.*) \(0x.*/\1/p' <<<"$loaded" | xargs -d '\n' readlink -f)
for library in "$folder"/*.so.*; do
  grep -qxF "$(readlink -f "$library")" <<<"$kept" || rm "$library"
done
