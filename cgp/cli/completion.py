"""`cgp completion`."""

from typing import Literal

from cgp.cli import build_app


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print the script that completes these commands in a shell.

    For example, put this in ~/.bashrc: eval "$(cgp completion bash)"
    """
    print(build_app().generate_completion(shell=shell))
