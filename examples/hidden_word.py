"""Noise that turns into a word; and a true parent of a glider, found by SAT."""

from tempfile import mkdtemp

import cgp
from cgp import reverse

result = reverse.find_start(reverse.text_target("LIFE", width=150), 4, hide=True, seconds=2)
for pattern in (result.start, result.end):
    shades = pattern.to_array()[:64].reshape(16, 4, 75, 2).mean(axis=(1, 3))
    print("\n".join("".join(" .:*#"[round(4 * each)] for each in row) for row in shades), "\n")
reverse.film(result.start, 4, film := f"{mkdtemp()}/life.gif")
print(f"error {result.error:.2f}, against {result.empty_error:.2f} for an empty board; {film}")

parent = reverse.find_predecessor("glider").start  # this needs the extra `sat`
print(f"{parent}\nbecomes a glider: {cgp.run(parent, 1) == cgp.load('glider')}")
