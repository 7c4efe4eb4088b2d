import json
import random
import tracemalloc
from typing import get_args

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milligan_protocol import codec, messages, requests
from milligan_protocol.codec import DecodeError

KINDS = get_args(requests.AnyRequest)
TAGS = [kind.__struct_config__.tag for kind in KINDS]
FIELDS = sorted({field for kind in KINDS for field in kind.__struct_fields__})
SAMPLES = [
    requests.Hello(1, "狐", token="a" * 64, legal=True, ref=1),
    requests.Create(seed="x", time_limit=60, undo=False, kind="practice"),
    requests.Move(7, "35x3", auto=True, race="0" * 34),
    requests.GetLeaderboard(offset=50, limit=10),
    requests.Join("K7MQ4X"),
]

values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


def outcome(decode, frame):
    """Decode, and check that the result is a request or an error that can itself be sent."""
    try:
        request = decode(frame)
    except DecodeError as error:
        reply = messages.Error(error.code, str(error), error.seq, ref=error.ref)
        assert len(codec.encode_json(reply)) < 16_384
        return "refused"
    assert isinstance(request, KINDS)
    return "accepted"


@pytest.mark.parametrize("request_", SAMPLES)
def test_a_request_survives_both_encodings(request_):
    assert codec.decode_request(codec.encode(request_)) == request_
    assert codec.decode_json_request(codec.encode_json(request_)) == request_


def test_optional_fields_are_left_out_and_nil_ones_are_not():
    ack = msgpack.unpackb(codec.encode(messages.Ack(1, ["35"], 0)))
    assert ack == {"t": "ack", "seq": 1, "moves": ["35"], "foundation": 0}
    assert msgpack.unpackb(codec.encode(messages.Result("r", None, [], None)))["seed"] is None


def test_unknown_fields_and_unknown_messages_are_ignored():
    assert codec.decode_request(msgpack.packb({"t": "ping", "new": [1]})) == requests.Ping()
    assert codec.decode_request(msgpack.packb({"t": "ping", "new": {1: 2}})) == requests.Ping()
    assert codec.decode_message(msgpack.packb({"t": "fireworks"})) is None


@pytest.mark.parametrize("request_", SAMPLES)
def test_nil_stands_for_any_absent_field(request_):
    sent = msgpack.unpackb(codec.encode(request_))
    with_nils = dict.fromkeys(request_.__struct_fields__) | sent
    assert codec.decode_request(msgpack.packb(with_nils)) == request_


def test_half_an_emoji_is_refused_and_the_ref_is_kept():
    with pytest.raises(DecodeError) as refused:
        codec.decode_json_request(rb'{"t": "hello", "v": 1, "name": "a\ud83d", "ref": 9}')
    assert refused.value.ref == 9


@pytest.mark.parametrize(
    "fields",
    [
        {"t": "move", "seq": True, "move": "d"},
        {"t": "move", "seq": None, "move": "d"},
        {"t": "move", "seq": 1.0, "move": "d"},
        {"t": "move", "seq": 1, "move": b"d"},
        {"t": "create", "time_limit": 4},
        {"t": "create", "time_limit": 7201},
        {"t": "create", "countdown": 61},
        {"t": "create", "variant": "klondike"},
        {"t": "create", "kind": "daily"},
        {"t": "hello", "v": 1, "name": "Fox", "token": "short"},
        {"t": "leaderboard", "limit": 201},
        {"t": "leaderboard", "date": "2026-02-30"},
        {"t": ["ping"]},
        {"t": "welcome"},
        {},
    ],
)
def test_a_bad_field_is_refused_and_the_ref_is_kept(fields):
    with pytest.raises(DecodeError) as refused:
        codec.decode_request(msgpack.packb(fields | {"ref": 9}))
    assert (refused.value.code, refused.value.ref) == ("bad_message", 9)


@given(st.sampled_from(TAGS), st.dictionaries(st.sampled_from(FIELDS), values, max_size=4))
def test_any_map_is_a_valid_request_or_a_clean_error(tag, fields):
    outcome(codec.decode_request, msgpack.packb({"t": tag, **fields}))
    outcome(codec.decode_json_request, json.dumps({"t": tag, **fields}).encode())


@pytest.mark.parametrize(
    ("encode", "decode"),
    [(codec.encode, codec.decode_request), (codec.encode_json, codec.decode_json_request)],
)
def test_fuzzed_frames_are_valid_requests_or_clean_errors(encode, decode):
    rng = random.Random(1)
    frames = [encode(sample) for sample in SAMPLES]
    outcomes = set()
    for _ in range(50_000):
        frame = bytearray(rng.choice(frames))
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(frame) + 1)
            frame[start : start + rng.randint(0, 2)] = rng.randbytes(rng.randint(0, 2))
        outcomes.add(outcome(decode, frame))
    assert outcomes == {"accepted", "refused"}


@pytest.mark.parametrize(
    "piece", [b"\x91", b"\xdc\x0f\xff", b"\xdc\x01\x00", b"\xde\x01\x00", b"["]
)
def test_a_deeply_nested_frame_is_refused_in_little_memory(piece):
    frame = piece * (4096 // len(piece))
    tracemalloc.start()
    try:
        assert outcome(codec.decode_request, frame) == "refused"
        assert outcome(codec.decode_json_request, frame) == "refused"
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()
