"""`lessons.play` with the stacks that students really make."""

import numpy as np
import panel as pn
import pytest

import lessons

RANDOM = np.random.default_rng(1)


def images(view):
    plots = [pane.object for pane in view.__panel__().select(pn.pane.Bokeh)]
    return [plot.select_one({"name": "image"}).data_source.data["image"][0] for plot in plots]


def test_a_shorter_stack_keeps_its_last_frame_and_the_player_moves_every_picture():
    mine, engine = RANDOM.random((3, 1, 5)), RANDOM.random((6, 1, 5))
    view = lessons.play(mine=mine, engine=list(engine))
    assert view.frame == 5
    np.testing.assert_allclose(images(view), [mine[2], engine[5], mine[2] - engine[5]], atol=1e-6)
    view.__panel__().select(pn.widgets.Player)[0].value = 1
    np.testing.assert_allclose(images(view), [mine[1], engine[1], mine[1] - engine[1]], atol=1e-6)
    assert "mine ends at frame 2" in view.summary


def test_spins_booleans_and_bytes_are_the_same_masks():
    mask = RANDOM.random((4, 3, 5)) < 0.5
    other = mask.astype(np.uint8)
    other[2, 0, 3] ^= 1
    view = lessons.play(bools=mask, spins=np.where(mask, 1, -1), other=other)
    assert "bools and spins agree in every frame." in view.summary
    assert "first differ in frame 2, at row 1, column 4. Their largest difference is 1." in view.summary


def test_single_frames_and_values_that_are_not_numbers():
    view = lessons.play(mine=[0.5, np.nan], engine=[[0.5, 0.25]])
    assert "first differ in frame 0, at row 1, column 2" in view.summary
    assert "mine holds values that are not finite" in view.summary
    assert len(images(lessons.play(alone=np.eye(3)))) == 1


@pytest.mark.parametrize(
    ("stacks", "message"),
    [
        ({}, "nothing to play"),
        ({"a": np.zeros((2, 3, 4)), "b": np.zeros((4, 3))}, "a has 3 × 4, b has 4 × 3"),
        ({"a": [np.zeros((2, 2)), np.zeros((3, 3))]}, "frames of a are not all of one shape"),
        ({"a": np.zeros((1, 1, 1, 1))}, r"a has the shape \(1, 1, 1, 1\)"),
        ({"a": []}, r"a has the shape \(0,\)"),
        ({"a": [[1j]]}, "not complex128"),
        ({"a": None}, "a must hold real numbers"),
    ],
)
def test_bad_stacks_are_named(stacks, message):
    with pytest.raises(ValueError, match=message):
        lessons.play(**stacks)
