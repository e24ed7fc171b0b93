"""`info` says what a pattern is, and `census` what it leaves behind."""

import cgp

for name in ("beehive", "pentadecathlon", "copperhead", "diehard", "pi-heptomino"):
    found = cgp.info(name)
    print(f"{name}: {found}", f"[{found.apgcode}]" if found.apgcode else "", flush=True)

ash = cgp.census("r-pentomino")
print(f"\nThe R-pentomino settles at generation {ash.settles_at} into", ash.counts)
