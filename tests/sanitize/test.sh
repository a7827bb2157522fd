#!/usr/bin/env bash
# test.sh address|thread BUILD [ctest's arguments]
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
export ASAN_SYMBOLIZER_PATH=/usr/lib/llvm-19/bin/llvm-symbolizer
# PoCL's LLVM replaces a thread's signal stack, which the sanitizer would then try to free as its own.
export ASAN_OPTIONS=use_sigaltstack=0
export UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS="suppressions='$here/leaks.txt':print_suppressions=0"
export TSAN_OPTIONS="ignore_noninstrumented_modules=1:halt_on_error=1:external_symbolizer_path=$ASAN_SYMBOLIZER_PATH"

# These measure the programs' own size or memory, which a sanitizer changes.
chosen=(--exclude-regex 'UnderAMemoryCap|IsSmall|Memory')
if [[ $1 == thread ]]; then
  chosen+=(--tests-regex 'Pipeline|DeviceLock|Running|FramesInFlight|ThreadPool|Recorder|Live|Video|FrameCache|DepthCommand|Recordings|Trials|Window|Stages|Inspection|Evidence|DroppedNetwork')
fi
ctest --test-dir "$2/tests" --parallel "$(nproc)" --output-on-failure --no-tests=error "${chosen[@]}" "${@:3}"
