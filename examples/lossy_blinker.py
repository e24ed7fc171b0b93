"""A blinker whose messages get lost: it goes wrong, or stalls, or resends and is right."""

import cgp

right = cgp.run("blinker", 6, "set")

unaware = cgp.run_reporting("blinker", 6, loss=0.2)
print(f"By default, nobody notices {unaware.network.lost} losses. The cells go wrong:")
print(unaware.pattern, "\n")


def cut_one_wire(message: cgp.Event) -> object:
    return cgp.LOST if (message.address, message.to) == ((0, 0), (1, 0)) else message.word


try:
    cgp.run("blinker", 6, protocol="article", intercept=cut_one_wire)
except cgp.TaskError as error:
    print("Under the article's protocol, a cell waits for every message.", error, "\n", sep="\n")

careful = cgp.run_reporting(
    "blinker", 6, protocol="article", loss=0.2, lateness=0.3, duplication=0.1
)
print(f"With resending, {careful.network.lost} messages were lost, and sent again.")
print("The cells are right:", careful.pattern == right)
