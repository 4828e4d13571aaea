"""Panel's player, with the name of the frame beside it."""

from html import escape

import panel as pn

from lessons.kit.updates import Timeline
from lessons.kit.view.layout import WIDE, centred, column, html

SECONDS_PER_RUN = 4
SHORTEST, LONGEST = 60, 600  # Milliseconds a frame. Panel gathers the changes of 50 ms into one.
REWIND = "if (cb_obj.direction === 1 && cb_obj.value >= cb_obj.end) cb_obj.value = 0"


class Player:
    """It rests on the last frame, however many there are, until it is moved from there."""

    def __init__(self, frame: int | None = None) -> None:
        self.widget = pn.widgets.Player(
            start=0,
            end=1,
            width=None,
            height=None,
            show_loop_controls=False,
            visible_buttons=["slower", "first", "previous", "pause", "play", "next", "last", "faster"],
            **WIDE,
        )
        self.widget.jscallback(direction=REWIND)
        self._position = html()
        self.layout = column(self._position, self.widget, styles=centred(520), visible=False)
        self._timeline = Timeline("")
        self._wanted = frame
        self._is_following = False
        self.widget.param.watch(self._moved, "value")

    def follow(self, timeline: Timeline) -> None:
        last = timeline.frames - 1
        if vars(timeline) == vars(self._timeline):
            return
        self._timeline, self._is_following = timeline, True
        self.layout.visible = last > 0
        frame = last if self._wanted is None else min(self._wanted, last)
        interval = min(max(1000 * SECONDS_PER_RUN // timeline.frames, SHORTEST), LONGEST)
        self.widget.param.update(end=max(last, 1), value=frame, interval=interval)
        self._is_following = False
        self._name_frame()

    def _moved(self, *_: object) -> None:
        if not self._is_following:
            self._wanted = self.widget.value if self.widget.value < self._timeline.frames - 1 else None
        self._name_frame()

    def _name_frame(self) -> None:
        label = escape(self._timeline.label(self.widget.value))
        self._position.object = f'<div class="small" style="text-align: center">{label}</div>'
