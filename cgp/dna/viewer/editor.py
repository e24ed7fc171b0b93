"""The ruleset editor: menus over a rulebook."""

from collections.abc import Callable

from cgp.dna.rulebook import Rulebook
from cgp.dna.rules import OTHER, SPACE
from cgp.support.errors import CGPError
from cgp.view.scene import Shell

_EXAMPLE = "as in: X > 1, X < 4 => Y"


class RulesetEditor:
    """Leads the user through menus that change a rulebook, and calls `changed` after each edit."""

    def __init__(self, book: Rulebook, shell: Shell, changed: Callable[[], None]) -> None:
        self._book, self._shell, self._changed = book, shell, changed

    async def run(self) -> None:
        """Show the menus until the user presses Escape at the top one."""
        while True:
            names = list(self._book.rulesets)
            options = [*names, "New ruleset...", "New type, or a new colour..."]
            chosen = await self._shell.choose("Rulesets (Escape closes)", options)
            if chosen is None:
                return
            if chosen < len(names):
                await self._ruleset_menu(names[chosen])
            elif chosen == len(names):
                await self._ask_and_apply("The new ruleset's name", self._book.add_ruleset)
            else:
                await self._new_type()

    async def _new_type(self) -> None:
        if name := await self._shell.ask("The type's name"):
            question = f"The colour of {name}, such as orange or #ff8000"
            await self._ask_and_apply(question, lambda colour: self._book.add_type(name, colour))

    async def _ruleset_menu(self, name: str) -> None:
        chosen: int | None = 0
        while chosen is not None:
            listed = [
                (subject, index, rule)
                for subject, rules in self._book.ruleset(name).items()
                for index, rule in enumerate(rules)
            ]
            options = [f"{subject} {index}:  {rule}" for subject, index, rule in listed]
            title = f"{name}: for each type, the first rule that holds applies"
            chosen = await self._shell.choose(title, [*options, "New rule..."], chosen)
            if chosen == len(listed):
                await self._new_rule(name)
            elif chosen is not None:
                subject, index, _ = listed[chosen]
                await self._rule_menu(name, subject, index)

    async def _new_rule(self, name: str) -> None:
        subjects = list(dict.fromkeys([SPACE, *self._book.types, OTHER]))
        if (chosen := await self._shell.choose("A rule for which type?", subjects)) is not None:
            subject = subjects[chosen]
            await self._ask_and_apply(
                f"A rule for {subject}, {_EXAMPLE}",
                lambda rule: self._book.add(name, subject, rule),
            )

    async def _rule_menu(self, name: str, subject: str, index: int) -> None:
        book = self._book
        ways: dict[str, Callable[[str], None]] = {
            "Insert a rule before it": lambda rule: book.insert(name, subject, index, rule),
            "Replace it": lambda rule: book.replace(name, subject, index, rule),
            "Add a rule after it": lambda rule: book.add(name, subject, rule, after=index),
        }
        present = str(book.rules(name, subject)[index])
        chosen = await self._shell.choose(f"{subject}:  {present}", [*ways, "Delete it"])
        if chosen == len(ways):
            book.replace(name, subject, index, [])
            self._changed()
        elif chosen is not None:
            way, change = list(ways.items())[chosen]
            await self._ask_and_apply(
                f"{way}, {_EXAMPLE}", change, present if way == "Replace it" else ""
            )

    async def _ask_and_apply(
        self, question: str, change: Callable[[str], None], answer: str = ""
    ) -> None:
        """Make a change with the user's answer. After a mistake, ask again with what was typed."""
        problem = ""
        while answer := await self._shell.ask(problem + question, answer) or "":
            try:
                change(answer)
            except CGPError as error:
                problem = f"{error} "
            else:
                self._changed()
                return
