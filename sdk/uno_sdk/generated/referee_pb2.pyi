from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_TURN: _ClassVar[Phase]
    PHASE_DRAWN: _ClassVar[Phase]
    PHASE_PENALTY: _ClassVar[Phase]
    PHASE_CATCH: _ClassVar[Phase]
    PHASE_JUMP_IN: _ClassVar[Phase]
    PHASE_COLOR: _ClassVar[Phase]
PHASE_UNSPECIFIED: Phase
PHASE_TURN: Phase
PHASE_DRAWN: Phase
PHASE_PENALTY: Phase
PHASE_CATCH: Phase
PHASE_JUMP_IN: Phase
PHASE_COLOR: Phase

class PlayRequest(_message.Message):
    __slots__ = ("hello", "ready", "answers", "problem")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    ready: Ready
    answers: Answers
    problem: Problem
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., ready: _Optional[_Union[Ready, _Mapping]] = ..., answers: _Optional[_Union[Answers, _Mapping]] = ..., problem: _Optional[_Union[Problem, _Mapping]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("welcome", "batch", "goodbye")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GOODBYE_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    batch: Batch
    goodbye: Goodbye
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., batch: _Optional[_Union[Batch, _Mapping]] = ..., goodbye: _Optional[_Union[Goodbye, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("token", "protocol_version")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    token: str
    protocol_version: int
    def __init__(self, token: _Optional[str] = ..., protocol_version: _Optional[int] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("name", "params", "move_time", "cpu_clock")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    MOVE_TIME_FIELD_NUMBER: _ClassVar[int]
    CPU_CLOCK_FIELD_NUMBER: _ClassVar[int]
    name: str
    params: _containers.ScalarMap[str, str]
    move_time: float
    cpu_clock: bool
    def __init__(self, name: _Optional[str] = ..., params: _Optional[_Mapping[str, str]] = ..., move_time: _Optional[float] = ..., cpu_clock: bool = ...) -> None: ...

class Ready(_message.Message):
    __slots__ = ("reads_match_params", "defaults", "max_tables", "concurrency", "answers_in_batches")
    class DefaultsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    READS_MATCH_PARAMS_FIELD_NUMBER: _ClassVar[int]
    DEFAULTS_FIELD_NUMBER: _ClassVar[int]
    MAX_TABLES_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_IN_BATCHES_FIELD_NUMBER: _ClassVar[int]
    reads_match_params: bool
    defaults: _containers.ScalarMap[str, str]
    max_tables: int
    concurrency: int
    answers_in_batches: bool
    def __init__(self, reads_match_params: bool = ..., defaults: _Optional[_Mapping[str, str]] = ..., max_tables: _Optional[int] = ..., concurrency: _Optional[int] = ..., answers_in_batches: bool = ...) -> None: ...

class Goodbye(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Problem(_message.Message):
    __slots__ = ("text", "stops_run")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STOPS_RUN_FIELD_NUMBER: _ClassVar[int]
    text: str
    stops_run: bool
    def __init__(self, text: _Optional[str] = ..., stops_run: bool = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("starts", "decisions", "ends")
    STARTS_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    ENDS_FIELD_NUMBER: _ClassVar[int]
    starts: _containers.RepeatedCompositeFieldContainer[MatchStart]
    decisions: _containers.RepeatedCompositeFieldContainer[Decision]
    ends: _containers.RepeatedCompositeFieldContainer[MatchEnd]
    def __init__(self, starts: _Optional[_Iterable[_Union[MatchStart, _Mapping]]] = ..., decisions: _Optional[_Iterable[_Union[Decision, _Mapping]]] = ..., ends: _Optional[_Iterable[_Union[MatchEnd, _Mapping]]] = ...) -> None: ...

class MatchStart(_message.Message):
    __slots__ = ("table", "seat", "players", "rules", "seed", "params")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TABLE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    table: int
    seat: int
    players: int
    rules: Rules
    seed: int
    params: _containers.ScalarMap[str, str]
    def __init__(self, table: _Optional[int] = ..., seat: _Optional[int] = ..., players: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., seed: _Optional[int] = ..., params: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("hand_size", "target", "scoring", "voluntary_draw", "draw_until_playable", "force_play", "off_color_actions", "wild_draw_four", "wild_draw_four_barred_by", "failed_challenge_penalty", "guilty_loses_turn", "uno_penalty", "first_reverse", "first_wild_draw_four", "two_player_reverse_skips", "stacking", "seven_o", "jump_in", "max_turns")
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    SCORING_FIELD_NUMBER: _ClassVar[int]
    VOLUNTARY_DRAW_FIELD_NUMBER: _ClassVar[int]
    DRAW_UNTIL_PLAYABLE_FIELD_NUMBER: _ClassVar[int]
    FORCE_PLAY_FIELD_NUMBER: _ClassVar[int]
    OFF_COLOR_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    WILD_DRAW_FOUR_FIELD_NUMBER: _ClassVar[int]
    WILD_DRAW_FOUR_BARRED_BY_FIELD_NUMBER: _ClassVar[int]
    FAILED_CHALLENGE_PENALTY_FIELD_NUMBER: _ClassVar[int]
    GUILTY_LOSES_TURN_FIELD_NUMBER: _ClassVar[int]
    UNO_PENALTY_FIELD_NUMBER: _ClassVar[int]
    FIRST_REVERSE_FIELD_NUMBER: _ClassVar[int]
    FIRST_WILD_DRAW_FOUR_FIELD_NUMBER: _ClassVar[int]
    TWO_PLAYER_REVERSE_SKIPS_FIELD_NUMBER: _ClassVar[int]
    STACKING_FIELD_NUMBER: _ClassVar[int]
    SEVEN_O_FIELD_NUMBER: _ClassVar[int]
    JUMP_IN_FIELD_NUMBER: _ClassVar[int]
    MAX_TURNS_FIELD_NUMBER: _ClassVar[int]
    hand_size: int
    target: int
    scoring: str
    voluntary_draw: bool
    draw_until_playable: bool
    force_play: bool
    off_color_actions: bool
    wild_draw_four: str
    wild_draw_four_barred_by: str
    failed_challenge_penalty: int
    guilty_loses_turn: bool
    uno_penalty: int
    first_reverse: str
    first_wild_draw_four: str
    two_player_reverse_skips: bool
    stacking: bool
    seven_o: bool
    jump_in: bool
    max_turns: int
    def __init__(self, hand_size: _Optional[int] = ..., target: _Optional[int] = ..., scoring: _Optional[str] = ..., voluntary_draw: bool = ..., draw_until_playable: bool = ..., force_play: bool = ..., off_color_actions: bool = ..., wild_draw_four: _Optional[str] = ..., wild_draw_four_barred_by: _Optional[str] = ..., failed_challenge_penalty: _Optional[int] = ..., guilty_loses_turn: bool = ..., uno_penalty: _Optional[int] = ..., first_reverse: _Optional[str] = ..., first_wild_draw_four: _Optional[str] = ..., two_player_reverse_skips: bool = ..., stacking: bool = ..., seven_o: bool = ..., jump_in: bool = ..., max_turns: _Optional[int] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("id", "table", "round", "phase", "legal_actions", "hand", "top", "color", "direction", "hand_sizes", "stock_size", "scores", "penalty", "events", "time_left")
    ID_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    LEGAL_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZES_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZE_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    PENALTY_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    TIME_LEFT_FIELD_NUMBER: _ClassVar[int]
    id: int
    table: int
    round: int
    phase: Phase
    legal_actions: _containers.RepeatedScalarFieldContainer[str]
    hand: _containers.RepeatedScalarFieldContainer[str]
    top: str
    color: str
    direction: int
    hand_sizes: _containers.RepeatedScalarFieldContainer[int]
    stock_size: int
    scores: _containers.RepeatedScalarFieldContainer[int]
    penalty: int
    events: _containers.RepeatedCompositeFieldContainer[Event]
    time_left: float
    def __init__(self, id: _Optional[int] = ..., table: _Optional[int] = ..., round: _Optional[int] = ..., phase: _Optional[_Union[Phase, str]] = ..., legal_actions: _Optional[_Iterable[str]] = ..., hand: _Optional[_Iterable[str]] = ..., top: _Optional[str] = ..., color: _Optional[str] = ..., direction: _Optional[int] = ..., hand_sizes: _Optional[_Iterable[int]] = ..., stock_size: _Optional[int] = ..., scores: _Optional[_Iterable[int]] = ..., penalty: _Optional[int] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., time_left: _Optional[float] = ...) -> None: ...

class MatchEnd(_message.Message):
    __slots__ = ("table", "events", "scores", "winners", "forfeits")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    WINNERS_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    table: int
    events: _containers.RepeatedCompositeFieldContainer[Event]
    scores: _containers.RepeatedScalarFieldContainer[int]
    winners: _containers.RepeatedScalarFieldContainer[int]
    forfeits: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, table: _Optional[int] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., scores: _Optional[_Iterable[int]] = ..., winners: _Optional[_Iterable[int]] = ..., forfeits: _Optional[_Iterable[int]] = ...) -> None: ...

class Answers(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("id", "action", "error", "call_uno", "thinking_us", "note", "cpu_us", "counts")
    class CountsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    CALL_UNO_FIELD_NUMBER: _ClassVar[int]
    THINKING_US_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    CPU_US_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    id: int
    action: str
    error: str
    call_uno: bool
    thinking_us: int
    note: str
    cpu_us: int
    counts: _containers.ScalarMap[str, float]
    def __init__(self, id: _Optional[int] = ..., action: _Optional[str] = ..., error: _Optional[str] = ..., call_uno: bool = ..., thinking_us: _Optional[int] = ..., note: _Optional[str] = ..., cpu_us: _Optional[int] = ..., counts: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("round_started", "turned_up", "acted", "drew", "judged", "skipped", "reversed", "hands_moved", "reshuffled", "round_ended")
    ROUND_STARTED_FIELD_NUMBER: _ClassVar[int]
    TURNED_UP_FIELD_NUMBER: _ClassVar[int]
    ACTED_FIELD_NUMBER: _ClassVar[int]
    DREW_FIELD_NUMBER: _ClassVar[int]
    JUDGED_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    REVERSED_FIELD_NUMBER: _ClassVar[int]
    HANDS_MOVED_FIELD_NUMBER: _ClassVar[int]
    RESHUFFLED_FIELD_NUMBER: _ClassVar[int]
    ROUND_ENDED_FIELD_NUMBER: _ClassVar[int]
    round_started: RoundStarted
    turned_up: TurnedUp
    acted: Acted
    drew: Drew
    judged: Judged
    skipped: Skipped
    reversed: Reversed
    hands_moved: HandsMoved
    reshuffled: Reshuffled
    round_ended: RoundEnded
    def __init__(self, round_started: _Optional[_Union[RoundStarted, _Mapping]] = ..., turned_up: _Optional[_Union[TurnedUp, _Mapping]] = ..., acted: _Optional[_Union[Acted, _Mapping]] = ..., drew: _Optional[_Union[Drew, _Mapping]] = ..., judged: _Optional[_Union[Judged, _Mapping]] = ..., skipped: _Optional[_Union[Skipped, _Mapping]] = ..., reversed: _Optional[_Union[Reversed, _Mapping]] = ..., hands_moved: _Optional[_Union[HandsMoved, _Mapping]] = ..., reshuffled: _Optional[_Union[Reshuffled, _Mapping]] = ..., round_ended: _Optional[_Union[RoundEnded, _Mapping]] = ...) -> None: ...

class Hand(_message.Message):
    __slots__ = ("cards",)
    CARDS_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cards: _Optional[_Iterable[str]] = ...) -> None: ...

class RoundStarted(_message.Message):
    __slots__ = ("dealer",)
    DEALER_FIELD_NUMBER: _ClassVar[int]
    dealer: int
    def __init__(self, dealer: _Optional[int] = ...) -> None: ...

class TurnedUp(_message.Message):
    __slots__ = ("card", "returned")
    CARD_FIELD_NUMBER: _ClassVar[int]
    RETURNED_FIELD_NUMBER: _ClassVar[int]
    card: str
    returned: bool
    def __init__(self, card: _Optional[str] = ..., returned: bool = ...) -> None: ...

class Acted(_message.Message):
    __slots__ = ("seat", "action", "phase", "called_uno")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    CALLED_UNO_FIELD_NUMBER: _ClassVar[int]
    seat: int
    action: str
    phase: Phase
    called_uno: bool
    def __init__(self, seat: _Optional[int] = ..., action: _Optional[str] = ..., phase: _Optional[_Union[Phase, str]] = ..., called_uno: bool = ...) -> None: ...

class Drew(_message.Message):
    __slots__ = ("seat", "count", "cards", "reason")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    CARDS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    seat: int
    count: int
    cards: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    def __init__(self, seat: _Optional[int] = ..., count: _Optional[int] = ..., cards: _Optional[_Iterable[str]] = ..., reason: _Optional[str] = ...) -> None: ...

class Judged(_message.Message):
    __slots__ = ("seat", "challenger", "guilty", "cards")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    CHALLENGER_FIELD_NUMBER: _ClassVar[int]
    GUILTY_FIELD_NUMBER: _ClassVar[int]
    CARDS_FIELD_NUMBER: _ClassVar[int]
    seat: int
    challenger: int
    guilty: bool
    cards: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, seat: _Optional[int] = ..., challenger: _Optional[int] = ..., guilty: bool = ..., cards: _Optional[_Iterable[str]] = ...) -> None: ...

class Skipped(_message.Message):
    __slots__ = ("seat", "passed_over")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    PASSED_OVER_FIELD_NUMBER: _ClassVar[int]
    seat: int
    passed_over: bool
    def __init__(self, seat: _Optional[int] = ..., passed_over: bool = ...) -> None: ...

class Reversed(_message.Message):
    __slots__ = ("direction",)
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    direction: int
    def __init__(self, direction: _Optional[int] = ...) -> None: ...

class HandsMoved(_message.Message):
    __slots__ = ("sources", "hands")
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedScalarFieldContainer[int]
    hands: _containers.RepeatedCompositeFieldContainer[Hand]
    def __init__(self, sources: _Optional[_Iterable[int]] = ..., hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ...) -> None: ...

class Reshuffled(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class RoundEnded(_message.Message):
    __slots__ = ("winner", "points", "hands", "blocked")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    winner: int
    points: _containers.RepeatedScalarFieldContainer[int]
    hands: _containers.RepeatedCompositeFieldContainer[Hand]
    blocked: bool
    def __init__(self, winner: _Optional[int] = ..., points: _Optional[_Iterable[int]] = ..., hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ..., blocked: bool = ...) -> None: ...
