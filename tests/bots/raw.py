"""A bot on the bare proto that breaks the protocol: python raw.py SIN"""

import os
import queue
import sys
import time

import grpc

from uno_sdk.generated import referee_pb2 as pb

sin = sys.argv[1]
requests = queue.Queue()
FROM_THE_FUTURE = b"\xb2\x06\x01x"


def send(**body):
    requests.put(pb.PlayRequest(**body).SerializeToString())


def answer(*ids, action):
    send(answers=pb.Answers(answers=[pb.Answer(id=n, action=action, call_uno=True) for n in ids]))


def misanswer(decision):
    action = decision.legal_actions[0]
    if sin == "late":
        time.sleep(0.6)
    if sin == "anothers":
        return answer(decision.id + 1000, action=action)
    if sin == "empty":
        return send()
    if sin == "no_action":
        return send(answers=pb.Answers(answers=[pb.Answer(id=decision.id)]))
    if sin == "oversized":
        return answer(decision.id, action="x" * (5 << 20))
    if sin == "future":
        for _ in range(1500):
            requests.put(FROM_THE_FUTURE)
    if sin == "garbage":
        return requests.put(b"\xff\xff\xff")
    if sin == "flood":
        for _ in range(20_000):
            answer(1, action=action)
        return None
    if sin == "big_flood":
        return answer(*[1] * 200_000, action="draw")
    return answer(decision.id, action=action)


channel = grpc.insecure_channel(os.environ["ARENA_ADDRESS"])
play = channel.stream_stream("/uno_arena.v1.RefereeService/Play", None, pb.PlayResponse.FromString)
responses = play(iter(requests.get, None))
if sin == "no_hello":
    time.sleep(600)
send(hello=pb.Hello(token=os.environ["ARENA_TOKEN"], protocol_version=1))
if sin == "future":
    requests.put(FROM_THE_FUTURE)
send(ready=pb.Ready())
if sin == "leaves":
    next(responses)
    time.sleep(0.1)
    os._exit(3)
if sin == "never_reads":
    time.sleep(600)
innocent = os.path.exists(sys.argv[2]) if sys.argv[2:] else False  # noqa: PTH110
for response in responses:
    if response.HasField("goodbye"):
        os._exit(0)
    for decision in response.batch.decisions:
        if decision.id == 5 and not innocent:
            open(sys.argv[2], "w").close()  # noqa: PTH123
            misanswer(decision)
        else:
            answer(*[decision.id] * (2 if sin == "twice" else 1), action=decision.legal_actions[0])
