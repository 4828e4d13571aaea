"""The guards on files that arrive over the socket."""

import pytest

from app.session import uploads
from lessons.kit.controls import Upload


@pytest.fixture
def receiver():
    """Makes receivers that allow 1,000 bytes. Each is a function from a message to its answer."""

    def new():
        answers = []
        receiver = uploads.Receiver(Upload(list, 1000), answers.append, pytest.fail)

        def send(**message):
            receiver.receive(1, message)
            return answers.pop() if answers else None

        send.close = receiver.close
        return send

    return new


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([["a", 600], ["b", 401]], "the limit is"),
        ([["a", 2000], ["b", -1500]], "the limit is"),
        ([["a", 0]] * (uploads.MOST_FILES + 1), "5,001 files"),
    ],
)
def test_too_much_is_refused_before_any_of_it_is_sent(receiver, files, cause):
    send = receiver()
    assert cause in send(files=files)["problem"]
    assert send(offset=0, payload=b"x") is None


@pytest.mark.parametrize(("offset", "length"), [(0, 10), (11, 10), (10, 991)])
def test_a_piece_out_of_place_ends_the_upload(receiver, offset, length):
    send = receiver()
    assert send(files=[["a", 1000]])["received"] == 0
    assert send(offset=0, payload=bytes(10))["received"] == 10
    assert "in order" in send(offset=offset, payload=bytes(length))["problem"]
    assert send(offset=10, payload=bytes(10)) is None


def test_the_servers_limit_counts_the_bytes_that_all_students_have_sent(receiver, monkeypatch):
    monkeypatch.setattr(uploads, "SERVER_LIMIT", 1500)
    idlers, first, second, third = [receiver(), receiver()], receiver(), receiver(), receiver()
    for send in (*idlers, first, second):
        assert send(files=[["a", 1000]])["received"] == 0  # An announcement alone holds nobody up.
    assert first(offset=0, payload=bytes(900))["received"] == 900
    assert "busy" in second(offset=0, payload=bytes(700))["problem"]
    first.close()
    third(files=[["a", 1000]])
    assert third(offset=0, payload=bytes(900))["received"] == 900


def test_a_long_name_is_cut():
    transfer = uploads.Transfer(1, [["n" * 5000, 2], ["b", 1]], 10)
    transfer.add(0, b"xyz")
    assert transfer.take_files() == [("n" * 200, b"xy"), ("b", b"z")]
