"""Rule 30, a one-dimensional automaton, on the same Store as Life."""

import cgp


def rule_30(line: cgp.Store[int, bool]) -> bool:
    left, middle, right = line.experiment(lambda i: (i - 1, i, i + 1))
    return left != (middle or right)


line = cgp.Store(lambda i: i == 0, 0)
for _ in range(24):
    print("".join(".O"[cell] for cell in line.experiment(lambda _: range(-30, 31))))
    line = line.extend(rule_30)
