"""Going back and undoing, apart from any scene."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgp
from cgp.view.history import MOST_BYTES, MOST_KEPT, History, Moment


def test_snapshots_are_bounded_and_the_start_is_still_reached():
    history = History(Moment(0, "first"))
    for generation in range(1, 1000):
        history.record_snapshot(Moment(generation, "snapshot"), 0)
    assert history.rewind(990).generation == 990
    assert history.rewind(800) == Moment(0, "first")


def test_a_costly_snapshot_is_not_wanted_again_soon():
    history = History(Moment(0, "first"))
    assert history.wants_snapshot
    history.record_snapshot(Moment(1, "snapshot"), seconds_to_take=100)
    assert not history.wants_snapshot


def test_going_back_too_far_is_refused_and_changes_nothing():
    history = History(Moment(1000, "first"), refusal="Not before {earliest:,}.")
    history.record_edit(Moment(1005, "edited"))
    with pytest.raises(cgp.CGPError, match="Not before 1,000"):
        history.rewind(999, now=Moment(1006, "now"))
    assert history.rewind(1006).state == "edited" and history.undo() is None


def test_going_back_over_an_edit_can_be_undone():
    history = History(Moment(0, "first"))
    history.record_edit(Moment(5, "edited"), before=Moment(5, "unedited"))
    assert history.rewind(4, now=Moment(7, "now")).state == "first"
    assert history.undo().state == "now" and history.rewind(6).state == "edited"
    assert history.undo().state == "unedited" and history.rewind(5).state == "first"
    assert history.undo() is None


def test_a_stroke_is_undone_as_one():
    history = History(Moment(0, ""))
    history.record_edit(Moment(0, "a"), before=Moment(0, ""))
    history.record_edit(Moment(0, "ab"))
    assert history.rewind(0).state == "ab"
    assert history.undo().state == "" and history.undo() is None


def test_a_restart_has_no_past_until_it_is_undone():
    history = History(Moment(0, "first"))
    history.record_snapshot(Moment(12, "snapshot"), 0)
    history.restart(Moment(10, "other"), before=Moment(20, "now"))
    assert history.rewind(15).state == "other"
    with pytest.raises(cgp.CGPError, match="kept is 10"):
        history.rewind(9)
    assert history.undo().state == "now" and history.rewind(9).state == "first"


@pytest.mark.parametrize(
    ("size", "kept"), [(0, MOST_KEPT), (MOST_BYTES // 3, 3), (2 * MOST_BYTES, 1)]
)
def test_edits_are_bounded_in_number_and_in_bytes(size, kept):
    history = History(Moment(0, None, size))
    for generation in range(1, 201):
        history.record_edit(Moment(generation, "after", size), Moment(generation, "before", size))
    with pytest.raises(cgp.CGPError, match=f"kept is {201 - kept}"):
        history.rewind(200 - kept)
    assert len(list(iter(history.undo, None))) == kept


@given(st.lists(st.tuples(st.sampled_from(["step", "edit", "back"]), st.integers(0, 5))))
def test_rerunning_gives_what_keeping_every_generation_would(commands):
    def step(state):
        return (3 * state + 1) % 1_000_003

    states, history = [1], History(Moment(0, 1))
    for command, number in commands[:MOST_KEPT]:
        now = len(states) - 1
        if command == "step":
            for _ in range(number):
                states.append(step(states[-1]))
            history.record_snapshot(Moment(now + number, states[-1]), 0)
        elif command == "edit":
            states[-1] += number
            history.record_edit(Moment(now, states[-1]))
        else:
            wanted = max(now - number, 0)
            generation, state, _ = history.rewind(wanted)
            for _ in range(generation, wanted):
                state = step(state)
            del states[wanted + 1 :]
            assert generation <= wanted and state == states[-1]
