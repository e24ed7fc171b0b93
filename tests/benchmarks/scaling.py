"""`regions` on two threads and on two Dask workers, beside `packed` on one thread."""

import numpy as np
from peers import best, heading, main, ours, ratio, row

import cgp
from cgp.engines.regions.engine import Regions


def in_a_corner():
    """Blocks everywhere, and a soup over one sixteenth of them."""
    blocks = np.zeros((8192, 8192), np.uint8)
    for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
        blocks[y::64, x::64] = 1
    return (cgp.Pattern.from_array(blocks) | cgp.Pattern.soup(2048, 2048)).with_rule("B34/S34")


def threads():
    heading("workload", "one thread", "two", "times faster", "busiest region / mean", "auto / two")
    for name, start, generations in [
        ("8192x8192 soup", cgp.load("soup:8192x8192"), 4000),
        ("all the activity in one corner, B34/S34", in_a_corner(), 10_000),
    ]:
        one, two = (
            ours(start, generations, "packed", 6),
            ours(start, generations, "regions", 6, workers=2),
        )
        engine = Regions(start, workers=2)
        engine.step(1120)
        visits = [report.visits for report in engine.inner.reports]
        engine.close()
        auto = ratio(ours(start, generations, "auto", 4), two)
        row(
            f"{name}, {generations:,}",
            one[0],
            two[0],
            ratio(one, two),
            max(visits) / np.mean(visits),
            auto,
        )


def cluster():
    from distributed import Client, LocalCluster

    heading(
        "workload", "one thread", "two Dask workers", "times faster", "one exchange of a tiny world"
    )
    blank, soup = cgp.Pattern.blank_for(cgp.Soup(32768, 32768), "B3/S23:T32768,32768")
    cgp.run("soup:300x300", 9, "packed")
    one = best(lambda: cgp.run(blank, 2000, "packed", soup=soup).population, most=1)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        Client(local) as client,
    ):
        tiny, _ = best(lambda: cgp.run("soup:300x300", 400, cluster=client, halo=4), 20, most=2)
        two = best(lambda: cgp.run(blank, 2000, soup=soup, cluster=client).population, most=1)
    row("32768x32768 torus, 2,000", one[0], two[0], ratio(one, two), tiny / 100)


if __name__ == "__main__":
    main(threads, cluster)
