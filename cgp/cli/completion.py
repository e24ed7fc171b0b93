"""`cgp completion`."""

from typing import Literal

from cgp.cli import build_app


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print the script that completes these commands in a shell.

    Save it, as in "cgp completion bash > ~/.cgp-completion", and source that file when your
    shell starts.
    """
    print(build_app().generate_completion(shell=shell))
    if shell == "zsh":  # its script expects to be autoloaded, and so does not register itself
        print("compdef _cyclopts_cgp cgp")
