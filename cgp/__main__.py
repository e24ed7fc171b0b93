"""`python -m cgp` is the `cgp` command."""

from cgp.cli import main

if __name__ == "__main__":
    main()
