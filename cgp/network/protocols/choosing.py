"""Makes the server that the settings call for."""

import trio

from cgp.network.monitor import Monitor
from cgp.network.protocols.article import Article
from cgp.network.protocols.change import OnChange
from cgp.network.protocols.clockless import ClocklessServer
from cgp.network.server import Plan, Server


def make_server(nursery: trio.Nursery, monitor: Monitor, plan: Plan) -> Server:
    """Return a server with no tasks yet. Its first `assign` spawns them, in `nursery`."""
    if plan.settings.lead is not None:
        return ClocklessServer(nursery, monitor, plan)
    protocol = Article if plan.settings.protocol == "article" else OnChange
    return Server(nursery, monitor, plan, protocol)
