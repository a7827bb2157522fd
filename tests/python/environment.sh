#!/usr/bin/env bash
# Prints the path of a Python that has what the tests of networks and of recording need, and installs that first if it is missing.
# With `lint`, it is one with the checkers too. With --find, it installs nothing, and fails instead.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
folder=${XDG_CACHE_HOME:-$HOME/.cache}/phaselens/python
lists=(requirements.txt)
[[ ${1:-} != lint ]] || lists+=(requirements-lint.txt)

for list in "${lists[@]}"; do
  cmp -s "$here/$list" "$folder/$list" && continue
  [[ ${1:-} != --find ]] || exit 1
  echo "Installing tests/python/$list in $folder" >&2
  [[ -x $folder/bin/pip ]] || python3 -m venv --clear "$folder" >&2
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement "$here/$list" >&2
  cp "$here/$list" "$folder/$list"
done
echo "$folder/bin/python"
