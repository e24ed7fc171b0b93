"""The interactive viewer under Textual's pilot, with a user at its keys."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from rich.console import Console

import cgp
from cgp.view.app import dialogs
from cgp.view.app.viewer import Viewer
from cgp.view.scenes.life import LifeScene

GLIDER = cgp.load("glider")


def in_asyncio(test):
    return wraps(test)(
        lambda *args, **kwargs: asyncio.run(asyncio.wait_for(test(*args, **kwargs), 120))
    )


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.scene = app, pilot, app.scene

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.app.settle()

    async def until(self, condition):
        while not condition():
            await self.pilot.pause(0.01)

    async def answer(self, key, text, *then):
        await self.pilot.press(key)
        await self.until(lambda: isinstance(self.app.screen, dialogs.Question) and self.app.focused)
        self.app.focused.value = text
        await self.pilot.press("enter")
        await (self.confirm(*then) if then else self.app.settle())

    async def confirm(self, reply):
        await self.until(lambda: isinstance(self.app.screen, dialogs.Confirmation))
        await self.press(reply)

    async def cells(self):
        return await self.scene.world.snapshot()

    async def panel(self):
        console = Console(width=30)
        with console.capture() as capture:
            for title, body in await self.scene.panel():
                console.print(title, body, markup=False)
        return capture.get()

    @property
    def picture(self):
        return str(self.app.board.picture)


@asynccontextmanager
async def watching(scene=GLIDER, size=(100, 30), **options):
    scene = LifeScene(scene, **options) if isinstance(scene, cgp.Pattern) else scene
    app = Viewer(scene, playing=False)
    async with scene.running(), app.run_test(size=size) as pilot:
        await pilot.pause()
        await app.settle()
        yield User(app, pilot)
    assert app.failure is None
