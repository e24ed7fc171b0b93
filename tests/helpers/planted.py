"""An engine with a planted bug, for the checks to catch."""

from cgp.engines.tasks.tiles import TileLayout


class WrongCorner(TileLayout):
    """No tile hears from its north-west."""

    def _listeners(self, tile):
        return [(other, port) for other, port in super()._listeners(tile) if port != 0]
