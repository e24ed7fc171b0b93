"""When a scene steps, and by how much."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from cgp.support.progress import short
from cgp.view.scene import Scene

_RATES = (1, 2, 4, 8, 15, 30, 60)  # steps a second; beyond these the step doubles
_LONGEST_STEP = 1 << 1000


class Pacer:
    """Plays, or makes for a target generation, a slice at a time."""

    def __init__(self, scene: Scene, speed: int = 4) -> None:
        self.playing = False
        self.doubling = False
        self.speed = speed
        self.target: int | None = None
        self._scene = scene
        self._changed = asyncio.Event()

    @property
    def step(self) -> int:
        """Generations a frame."""
        return min(1 << max(self.speed - len(_RATES) + 1, 0), _LONGEST_STEP)

    def __str__(self) -> str:
        if self.target is not None and not self.playing:
            return f"going to {short(self.target)}"
        if not self.playing:
            return "paused"
        if self.step == 1:
            return f"{_RATES[self.speed]}/s"
        return f"step 2^{self.step.bit_length() - 1}" + ", doubling" * self.doubling

    def toggle(self) -> None:
        """Play; or stop playing or making for a target."""
        self._set(not self.playing and self.target is None, None)

    def play(self) -> None:
        """Go."""
        self._set(True, None)

    def pause(self) -> None:
        """Stop."""
        self._set(False, None)

    def go_to(self, generation: int) -> None:
        """Run on to a generation, and stop there."""
        self._set(False, generation)

    def one_more(self) -> None:
        """One generation beyond where it is, or is heading."""
        heading = None if self.playing else self.target
        self.go_to((self._scene.generation if heading is None else heading) + 1)

    def faster(self, notches: int) -> None:
        """Change the speed. Each notch about doubles it."""
        self.speed, self.doubling = max(self.speed + notches, 0), False
        self._set(self.playing, None if self.playing else self.target)

    def double(self) -> None:
        """Play with each step twice the last, or stop doubling."""
        self.doubling = not self.doubling
        self.speed = max(self.speed, len(_RATES) - 1)
        self._set(True, None)

    def _set(self, playing: bool, target: int | None) -> None:
        self.playing, self.target = playing, target
        self._changed.set()

    async def run(
        self, turn: asyncio.Lock, drawing: asyncio.Lock, stepped: Callable[[], object]
    ) -> None:
        """Pace the scene for ever. `turn` is held during each slice, and none begins while
        `drawing` is, so that all the reads for one frame wait for one slice at most."""
        scene, due = self._scene, perf_counter()
        while True:
            if self.target is None:
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(
                        max(due - perf_counter(), 0) if self.playing else None
                    ):
                        await self._changed.wait()
                    due = min(due, perf_counter() + self._interval())
                    continue
                self.target = scene.generation + self.step * scene.rate
                self.speed += self.doubling and self.step < _LONGEST_STEP
                due = max(due + self._interval(), perf_counter())
            async with drawing:
                pass
            async with turn:
                target, scene.stride = self.target, self.step if self.playing else 1
                if target is not None and target > scene.generation:
                    await scene.advance(target - scene.generation)
                if self.target == target and (
                    scene.slowest_pace or scene.generation >= (target or 0)
                ):
                    self.target = None
            stepped()

    def _interval(self) -> float:
        rate = 4 if self.doubling else _RATES[min(self.speed, len(_RATES) - 1)]
        return max(1 / rate, self._scene.slowest_pace)
