"""`packed` and `hashlife` beside the faster of bgolly and lifelib. Name tables to run only those.

It needs python-lifelib and g++. CGP_TEST_DATA names the folder that has the patterns in large/.
"""

import os
from pathlib import Path

from peers import (
    bgolly,
    golly_pattern,
    heading,
    lifelib,
    lifelib_tiles,
    main,
    ours,
    ratio,
    row,
    summary,
)

import cgp

LARGE = Path(os.environ.get("CGP_TEST_DATA", ".")) / "large"


def life():
    heading("workload", "QuickLife", "lifelib's tiles", "packed", "x the faster", "auto / packed")
    ratios = []
    for name, generations in [
        ("acorn", 8192),
        ("soup:256x256", 16384),
        ("soup:700x700", 20000),
        ("soup:1024x1024", 2048),
        ("soup:1024x1024", 32768),
        ("soup:2000x2000", 30000),
        ("soup:3000x3000", 600),
        ("soup:4096x4096", 512),
    ]:
        start = cgp.load(name)
        peers = bgolly(start, generations, "QuickLife"), lifelib_tiles(start, generations)
        us = ours(start, generations, "packed")
        auto = ratio(ours(start, generations, "auto"), us)
        ratios.append(min(ratio(peer, us) for peer in peers))
        row(f"{name}, {generations:,}", *(each[0] for each in (*peers, us)), ratios[-1], auto)
    summary(ratios)


def rules():
    heading("workload", "bgolly", "packed", "times faster", "auto / packed")
    ratios = []
    for name, rule, generations, algorithm in [
        ("soup:4096x4096", "B3/S23:T4096,4096", 500, "QuickLife"),
        ("soup:1024x1024", "HighLife", 2048, "QuickLife"),
        ("soup:1024x1024", "Day & Night", 2048, "QuickLife"),
        ("soup:1024x1024", "B3/S2-i34q", 1024, "QuickLife"),
        ("soup:1024x1024", "B2-a/S12", 1024, "QuickLife"),
        ("soup:1024x1024", "B2/S34H", 1024, "QuickLife"),
        ("soup:512x512", "B13/S012V", 512, "QuickLife"),
        ("soup:256x256", "Star Wars", 256, "Generations"),
        ("soup:512x512", "Bosco's Rule", 256, "Larger than Life"),
        ("soup:512x512", "R20,C0,M1,S400..800,B400..620,NM:T512,512", 256, "Larger than Life"),
    ]:
        start = cgp.load(name, rule)
        peer, us = bgolly(start, generations, algorithm), ours(start, generations, "packed")
        auto = ratio(ours(start, generations, "auto"), us)
        ratios.append(ratio(peer, us))
        row(f"{name}, {rule}, {generations:,}", peer[0], us[0], ratios[-1], auto)
    summary(ratios)


def hashlife():
    heading("workload", "bgolly", "lifelib", "hashlife", "x the faster", "auto / hashlife")
    ratios = []
    for name, power, load in [
        ("rake-breeder", 14, golly_pattern),
        ("Turing-Machine-3-state", 24, golly_pattern),
        ("metapixel-galaxy", 20, golly_pattern),
        ("metacatacryst", 36, golly_pattern),
        ("soup:256x256", 30, cgp.load),
        ("mersenne-44497", 28, large_pattern),
        ("pi", 31, large_pattern),
        ("caterloopillar-c17", 14, large_pattern),
        ("0hd-demonoid-p438852", 15, large_pattern),
        ("gemini", 10, large_pattern),
    ]:
        start = load(name)
        peers = bgolly(start, 2**power, "HashLife"), lifelib(start, 2**power)
        us = ours(start, 2**power, "hashlife", seconds=5)
        auto = ratio(ours(start, 2**power, "auto"), us)
        ratios.append(min(ratio(peer, us) for peer in peers))
        row(f"{name}, 2^{power}", *(each[0] for each in (*peers, us)), ratios[-1], auto)
    summary(ratios)


def large_pattern(name):
    return cgp.load(LARGE / f"{name}.mc.gz")


if __name__ == "__main__":
    main(life, rules, hashlife)
