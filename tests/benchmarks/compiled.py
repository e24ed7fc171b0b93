"""`packed`, `hashlife` and `auto` beside bgolly and lifelib. Name tables to run only those."""

from importlib.util import find_spec
from statistics import geometric_mean

from peers import bgolly, golly_pattern, heading, lifelib, main, ours, ratio, row

import cgp


def packed():
    heading("workload", "bgolly", "packed", "times faster", "target", "auto / packed")
    for name, rule, generations, algorithm, target in [
        ("acorn", "Life", 8192, "QuickLife", 2),
        ("soup:256x256", "Life", 16384, "QuickLife", 2),
        ("soup:1024x1024", "Life", 2048, "QuickLife", 2),
        ("soup:1024x1024", "Life", 32768, "QuickLife", 2),
        ("soup:4096x4096", "Life", 512, "QuickLife", 2),
        ("soup:4096x4096", "B3/S23:T4096,4096", 500, "QuickLife", 20),
        ("soup:1024x1024", "HighLife", 2048, "QuickLife", 2),
        ("soup:1024x1024", "Day & Night", 2048, "QuickLife", 2),
        ("soup:1024x1024", "B3/S2-i34q", 1024, "QuickLife", 2),
        ("soup:1024x1024", "B2-a/S12", 1024, "QuickLife", 2),
        ("soup:1024x1024", "B2/S34H", 1024, "QuickLife", 2),
        ("soup:512x512", "B13/S012V", 512, "QuickLife", 2),
        ("soup:256x256", "Star Wars", 256, "Generations", 2),
        ("soup:512x512", "Bosco's Rule", 256, "Larger than Life", 2),
        ("soup:512x512", "R20,C0,M1,S400..800,B400..620,NM:T512,512", 256, "Larger than Life", 2),
    ]:
        start = cgp.load(name, rule)
        peer, us = bgolly(start, generations, algorithm), ours(start, generations, "packed")
        auto = ratio(ours(start, generations, "auto"), us)
        row(f"{name}, {rule}, {generations:,}", peer[0], us[0], ratio(peer, us), target, auto)


def hashlife():
    heading("workload", "bgolly", "lifelib", "hashlife", "x bgolly", "x lifelib", "auto / hashlife")
    ratios = []
    for name, power in [
        ("rake-breeder", 14),
        ("Turing-Machine-3-state", 24),
        ("metapixel-galaxy", 20),
        ("metacatacryst", 36),
        ("soup:256x256", 30),
    ]:
        start = cgp.load(name) if ":" in name else golly_pattern(name)
        peer, us = bgolly(start, 2**power, "HashLife"), ours(start, 2**power, "hashlife")
        other = lifelib(start, 2**power) if find_spec("lifelib") else (float("nan"), us[1])
        auto = ratio(ours(start, 2**power, "auto"), us)
        ratios.append(ratio(peer, us))
        row(f"{name}, 2^{power}", peer[0], other[0], us[0], ratios[-1], ratio(other, us), auto)
    print(f"\nGeometric mean against bgolly: {geometric_mean(ratios):.2f} (target 2)")


if __name__ == "__main__":
    main(packed, hashlife)
