"""The runtime: constrained generating procedures as trio tasks under a server.

It knows nothing of Life. Read `procedure`, `node`, `task` and `server`, in that order.
"""
