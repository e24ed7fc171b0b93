"""What the shell promises to whoever writes a scene."""

import subprocess
import sys
from contextlib import nullcontext

import pytest

import cgp
from cgp.view import Action, Scene, Screen
from cgp.view.app.viewer import Viewer
from tests.helpers.viewer import in_asyncio, watching


class Counter(Scene):
    generation = 0

    def running(self):
        return nullcontext()

    async def advance(self, generations):
        self.generation += generations
        return generations

    async def rewind(self, generation):
        self.generation = 0

    async def extent(self):
        return None

    async def draw(self, columns, rows):
        return Screen(columns, rows)

    async def status(self):
        return []

    async def greet(self, name):
        self.shell.say(f"Hello, {name}")

    def refuse(self):
        raise cgp.CGPError("That will not do.")

    def actions(self):
        return [
            Action("1", "A plain function that refuses", self.refuse),
            Action("2", "A lambda that gives a coroutine", lambda: self.greet("you")),
            Action("3", "A mistake", lambda: 1 / 0),
        ]


@in_asyncio
async def test_a_plain_actions_error_is_shown_and_the_viewer_goes_on():
    async with watching(Counter()) as user:
        await user.press("g", "1")
        assert "That will not do." in user.app.status_line and not user.app.pacer.playing
        before = user.scene.generation
        await user.press("n")
        assert user.scene.generation == before + 1


@in_asyncio
async def test_what_a_plain_action_returns_is_awaited():
    async with watching(Counter()) as user:
        await user.press("2")
        assert "Hello, you" in user.app.status_line


@in_asyncio
async def test_a_mistake_in_an_action_is_kept_for_show_to_raise():
    app = Viewer(Counter(), playing=False)
    async with app.run_test() as pilot:
        await pilot.press("3")
    assert isinstance(app.failure, ZeroDivisionError)


@in_asyncio
async def test_an_error_in_drawing_is_shown():
    class Undrawable(Counter):
        async def draw(self, columns, rows):
            self.refuse()

    app = Viewer(Undrawable(), playing=False)
    async with app.run_test() as pilot:
        while "That will not do." not in app.status_line:
            await pilot.pause(0.01)


@pytest.mark.parametrize(
    "imports",
    [
        "from cgp.view import Action, Camera, Scene, Screen, show",
        "from cgp.view.scene import Action, Scene, Shell; from cgp.view.app import show;"
        " from cgp.view.screen import Screen; from cgp.view.camera import Camera",
    ],
)
def test_a_scenes_imports_do_not_load_textual(imports):
    script = f"{imports}; import sys; assert 'textual' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
