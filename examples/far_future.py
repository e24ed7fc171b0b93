"""The compiled engines, and `auto` choosing among them."""

from time import perf_counter

import cgp

for name, generations in [("glider", 4), ("soup:1024x1024", 2000), ("gosper-gun", 10**30)]:
    began = perf_counter()
    outcome = cgp.run_reporting(name, generations)
    print(f"{name} after {generations:,} generations: {outcome.pattern.population:,} cells")
    print(f"  by {outcome.engine}, in {perf_counter() - began:.2f} s", flush=True)
