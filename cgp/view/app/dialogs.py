"""The questions that the shell asks, and its help page."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, OptionList, Static

from cgp.support.text import printable
from cgp.view.drawing import palette
from cgp.view.scene import Action

STYLE = """
ModalScreen { align: center middle; }
.dialog { width: 70; max-width: 100%; height: auto; max-height: 100%; border: round #3d9bf0;
          padding: 0 1; background: $background; }
Question.console { align: center bottom; background: transparent; }
Question.console .dialog { width: 100%; }
Menu OptionList { height: auto; max-height: 70vh; }
Help .dialog { width: 78; scrollbar-size-vertical: 1; }
"""


class Question(ModalScreen[str | None]):
    """Asks for a line of text. Escape or an empty line gives None.

    The start of just one of the `choices` stands for all of it. With text `above`, the dialog is a
    console at the foot of the screen.
    """

    def __init__(self, question: str, default: str, choices: Sequence[str], above: str) -> None:
        super().__init__(classes="console" if above else None)
        self._above = "\n".join(map(printable, above.splitlines()))
        self._question, self._default, self._choices = question, default, choices

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            if self._above:
                yield Static(Text(self._above))
            yield Static(Text(printable(self._question), "bold"))
            yield Input(
                self._default,
                suggester=SuggestFromList(self._choices, case_sensitive=False),
                compact=True,
            )
            if self._choices:
                yield Static(Text("\n" + ", ".join(self._choices), "dim"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        text = event.value.strip()
        completions = [
            each for each in self._choices if text and each.lower().startswith(text.lower())
        ]
        self.dismiss(completions[0] if len(completions) == 1 else text or None)

    def key_escape(self, event: events.Key) -> None:
        event.stop()  # or the viewer would take it for one of the scene's keys
        self.dismiss(None)


class Menu(ModalScreen[int | None]):
    """Asks for one of a list, and gives its index. Escape gives None."""

    def __init__(self, title: str, options: Sequence[str], first: int) -> None:
        super().__init__()
        self._title = title
        self._list = OptionList(*(Text(printable(each)) for each in options), compact=True)
        self._list.highlighted = min(first, len(options) - 1)

    def compose(self) -> ComposeResult:
        yield Vertical(Static(Text(printable(self._title), "bold")), self._list, classes="dialog")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)

    def key_escape(self, event: events.Key) -> None:
        event.stop()  # or the viewer would take it for one of the scene's keys
        self.dismiss(None)


class Confirmation(ModalScreen[bool]):
    """Asks for y or n, and gives True for y. Escape counts as n."""

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        yield Static(
            Text.assemble(printable(self._question), ("  y / n", "bold")), classes="dialog"
        )

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if event.key.lower() in ("y", "n", "escape"):
            self.dismiss(event.key.lower() == "y")


class Help(ModalScreen[None]):
    """Lists every key. The arrows scroll, and any other key closes it."""

    def __init__(self, actions: Sequence[Action], mouse: str) -> None:
        super().__init__()
        self._actions, self._mouse = actions, mouse

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(style=f"bold {palette.BLUE}")
        keys_by_help: dict[str, list[str]] = {}
        for action in self._actions:
            keys_by_help.setdefault(action.help, []).extend(action.keys.split())
        for text, keys in keys_by_help.items():
            brief = " ".join(sorted(keys, key=len)).replace("up left down right", "arrows")
            table.add_row(Text(brief), Text(text))
        table.add_row("mouse", self._mouse)
        with VerticalScroll(classes="dialog") as page:
            page.border_title, page.border_subtitle = "Keys", "arrows scroll, any other key closes"
            yield Static(table)

    def on_key(self, event: events.Key) -> None:
        if event.key not in ("up", "down", "pageup", "pagedown"):
            event.stop()
            self.dismiss()
