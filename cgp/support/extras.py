"""The one way to ask for an optional library."""

from importlib.util import find_spec
from pathlib import Path

from cgp.support.errors import CGPError


def require(module: str, extra: str, purpose: str) -> None:
    """Raise a `CGPError` that says how to install an extra, if its module is missing."""
    if not find_spec(module):
        raise CGPError(f"{purpose} needs the extra '{extra}'. Install it with: {_command(extra)}")


def _command(extra: str) -> str:
    """The command that installs an extra from where this copy came from: it is not on PyPI."""
    import json
    import shlex
    import sys
    from importlib.metadata import distributions
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    records = (each.read_text("direct_url.json") for each in distributions(name="cgp-life"))
    origin = json.loads(next(filter(None, records), "{}"))
    path = url2pathname(urlsplit(origin.get("url", "")).path)
    if "vcs_info" in origin:
        what = [f"cgp-life[{extra}] @ {origin['vcs_info']['vcs']}+{origin['url']}"]
    elif path and Path(path).exists():
        what = ["-e"] * origin.get("dir_info", {}).get("editable", False) + [f"{path}[{extra}]"]
    else:
        return f'pip install ".[{extra}]", in a clone of cgp'
    return shlex.join([sys.executable, "-m", "pip", "install", *what])
