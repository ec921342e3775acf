"""Events read through protobuf's own objects, to check the hand-written codec against."""

from uno_sdk.wire.messages import read_event


def read_events(messages):
    events = [read_event(message.SerializeToString()) for message in messages]
    return [event for event in events if event is not None]
