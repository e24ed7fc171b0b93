#!/usr/bin/env bash
# Installs the project in a clean environment, away from the checkout, and runs every command.
# Usage: tests/installed.sh [PYTHON] [WHAT], where WHAT is a git URL. By default, a new wheel.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${1:-python3}" -m venv env
[ -n "${2:-}" ] || env/bin/pip wheel -q --no-deps -w wheel "$root"
env/bin/pip install -q "${2:-$(echo wheel/*.whl)}"
export PATH=$work/env/bin:$PATH

says() { # some text, and the arguments that should print it
  local output
  output=$(cgp "${@:2}" 2>&1) || { echo "cgp ${*:2} failed: $output"; exit 1; }
  grep -qF -- "$1" <<<"$output" || { echo "cgp ${*:2} did not say '$1': $output"; exit 1; }
}
needs() { # an extra, and the arguments that should ask for it
  local output
  if output=$(cgp "${@:2}" 2>&1) || ! grep -q "pip install.*\[$1\]" <<<"$output"; then
    echo "cgp ${*:2} did not ask for '$1': $output"; exit 1
  fi
}

says gosper-gun patterns
says "generation 2" watch
says '"population": 633' run acorn -g 5206 --json
says 116 run r-pentomino -g 1103 --engine cells
says spaceship info copperhead
says blinker census r-pentomino
says '[M2]' convert glider - --format macrocell
cgp render glider -o glider.gif && [ -s glider.gif ]
says agrees verify --examples 3
says _cgp completion bash
for model in axelrod conway dilemma epstein forest schelling; do
  says compiled lab $model --steps 2
done
for script in "$root"/cgp/dna/scripts/*.tcl; do
  says population dna "$(basename "$script" .tcl)" --steps 3
done
says winner dna battle coral mould --steps 5
says tried dna search --tries 200
says empty_error reverse --text HI -g 2 --iterations 100 -o start.rle
needs plot lab forest --steps 1 --chart chart.png
needs cluster run acorn -g 1 --cluster local
needs sat reverse glider -g 1 --exact
needs gpu reverse glider -g 1 --device cuda --json
echo "Every command runs, on $(python --version)."
