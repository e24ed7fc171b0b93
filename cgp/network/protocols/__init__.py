"""The three ways in which tasks can talk. All give the same states at every tick.

    change.py       A task speaks only when it changes. This is the default, and the fastest.
    article.py      Every task speaks every tick, as in the article on Life in Erlang.
    clockless.py    As the article's, but a task may run some ticks ahead of the others.

`base.py` says what a protocol has to supply.
"""
