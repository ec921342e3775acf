"""The reader behind `View.find_action`, which finds the action that a loose text settles on.

Only a sentence that states a choice counts, so cards that are merely discussed, rejected or asked
about are ignored. A firmer statement overrides the weaker ones before it: "Answer: R5" overrides
"I draw", which overrides a bare "G2" unless the text opens with it. From the firmest statement on,
all of them must agree.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from uno_engine.actions import Action
from uno_engine.view import View
from uno_engine.words.phrases import UNCLEAR, Facts, action_with, read_phrase

_LISTED, _BARE, _CHOSEN, _LABELLED, _FINAL = range(5)
"""How firm a statement is."""
_WITHDRAWN = -1
"""A special firmness, which cancels the statements so far."""
_LONGEST_STATEMENT = 300
"""How far each statement is read, which keeps the time linear in the length of the text."""

_MARKUP = {
    r"(?s)\A.*</(?:think|thinking|reasoning)>": "",
    r"(?s)<(?:think|thinking|reasoning)>.*": "",  # The text was cut off before any answer.
    r"<(?:answer|action|move)>|\\boxed": " answer: ",
    r"</?\w+>|```(?:json|text|python|plaintext)?": "\n",
    r"\\text\w*|->": " ",
    "’": "'",
    "=": ":",
    r"(?<!\w)'|'(?!\w)|[^\w\n.,:;!?()'+>~–—-]|_": " ",
    " +": " ",
    " (?=[.,:;!?])": "",
}
_BULLET = re.compile(r"(?:[-+>–—]|\(?\w[.)]|\d\d[.)]) ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_MOVE = "(?:action|move|choice|decision|play)"
_LEAD = re.compile(
    rf"\b(?P<final>final (?:answer|{_MOVE})(?::| is\b))"
    r"|(?P<label>\banswer:(?: you\b)?"
    rf"|(?:^|(?<=[,;] )|\b(?:my|best|chosen|selected) ){_MOVE}:)"
    r"|(?:^|(?<=[,;:–—] )|\b(?:so|therefore|thus|and|but|now|i think) )(?:"
    rf"(?:my |the )?(?:best |only |right |correct )?(?:legal )?(?:answer|{_MOVE})"
    r"(?: here)? (?:is|would be|will be)\b"
    r"|(?:i|i'll|i'd|i'm|let's|let me|you should)(?: (?:am|will|would|shall|should|must|just|now"
    r"|therefore|(?:have|need|want|like|going|choose|chose|decided?) to))* (?=(?:play|playing|stack"
    "|put|use|choose|pick|select|go with|name|call|draw|take|accept|challenge|catch|pass|keep|let"
    r"|recommend|suggest|jump|do not jump|don't jump)\b))"
)
"""The words that introduce a choice."""
_SUPPOSING = re.compile(
    r"\b(?:if|when|unless|suppose|whether|either|or|otherwise|alternatively|option|maybe|perhaps"
    r"|normally|usually|next|later|earlier|previously|after (?:that|this)|afterwards?"
    r"|following turn|worst case|eventually)\b|^then,"
)
_RUNNER_UP = re.compile(
    r"\b(?:worst|wrong|bad|second|2nd|next|alternative|backup|other|another|example)[ -]$"
)
"""The words before a label such as "best move:" which show that it is not the choice."""
_SECOND_THOUGHTS = re.compile(
    r"(?:(?:oh|hm+),? )?(?:(?:wait|actually|but|however|or|alternatively|on second thoughts?"
    r"|on reflection|scratch that|never mind|instead|correction|oops|sorry)\b|no(?:,|$))"
)
_PLAIN_REASON = (
    r"\b(?:because|since|as|on|onto|instead|rather|reason|explanation|to (?:match|keep|save|change)"
    r"|not (?:the|[rygb][0-9srd]|w4?|draw)|(?:is|looks|seems) (?:the |my )?(?:best|only legal))\b"
)
"""The words that start a reason, and so end the choice itself."""
_REASON = rf"{_PLAIN_REASON}|\b(?:so|to|which|over|\w+ing)\b"
"""The same, for a sentence that is already known to state a choice."""
_DOUBT = (
    r"\b(?:or|but|(?:al)?though|if|unless|maybe|perhaps|no|false|illegal|invalid|later|next"
    r"|not (?:legal|valid|allowed))\b"
)
_BARE_END = re.compile(
    rf"[ ,;:()–—-]*(?:$|{_PLAIN_REASON}|(?:(?:and )?call )?uno$|cards?$|please$)"
)
_CHOSEN_END = re.compile(rf" ?(?:$|[,;:()–—-]|{_REASON}|(?:and|cards?|now|here|from|for|with)\b)")


def find_action(text: str, view: View) -> Action | None:
    """Return the legal action that `text` settles on, or None."""
    firmest, agreed = _WITHDRAWN, Facts()
    for firmness, facts in _statements(_plain(text), view):
        if firmness == _WITHDRAWN or firmness > firmest:
            firmest, agreed = firmness, set()
        agreed |= facts
    return action_with(agreed, view)


def _plain(text: str) -> str:
    """Return the text in lower case, without private reasoning, markdown, JSON or quotes."""
    text = re.sub(r"(?m)^[ \t]*[*•] ", "- ", unicodedata.normalize("NFKC", text).lower())
    for pattern, replacement in _MARKUP.items():
        text = re.sub(pattern, replacement, text)
    return text


def _statements(text: str, view: View) -> Iterator[tuple[int, Facts]]:
    """Yield the firmness and the facts of each statement of a choice, in order."""
    heading = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        bullet = _BULLET.match(line)
        for whole in _SENTENCE_END.split(line[bullet.end() if bullet else 0 :]):
            sentence = whole.rstrip(".! ")
            if _SECOND_THOUGHTS.match(sentence):
                yield _WITHDRAWN, set()
            yield from _introduced(sentence, view)
            facts, rest = read_phrase(sentence[:_LONGEST_STATEMENT], view)
            if facts and _BARE_END.match(rest) and not _is_doubtful(rest, sentence):
                # After a heading such as "Legal actions:" comes a list, even if it is cut short.
                starts_a_list = heading.endswith(":") and not _LEAD.search(heading)
                firmness = _LISTED if bullet else _BARE if heading else _CHOSEN
                yield firmness, UNCLEAR if starts_a_list else facts
            heading = sentence


def _introduced(sentence: str, view: View) -> Iterator[tuple[int, Facts]]:
    """Yield the statements that follow words such as "I choose" or "Answer:" in a sentence."""
    supposing = _SUPPOSING.search(sentence)
    for lead in _LEAD.finditer(sentence):
        firmness = _FINAL if lead["final"] else _LABELLED if lead["label"] else _CHOSEN
        if firmness == _CHOSEN and supposing and supposing.start() < lead.end():
            continue
        if lead["label"] and _RUNNER_UP.search(sentence, max(lead.start() - 20, 0), lead.start()):
            continue
        facts, rest = read_phrase(sentence[lead.end() : lead.end() + _LONGEST_STATEMENT], view)
        if facts and _CHOSEN_END.match(rest) and not _is_doubtful(rest, sentence):
            yield firmness, facts
        elif facts or firmness > _CHOSEN:
            yield _WITHDRAWN, set()


def _is_doubtful(rest: str, sentence: str) -> bool:
    """Return whether a choice is only a question, or is qualified or taken back."""
    before_reason = re.split(_REASON, rest, maxsplit=1)[0]
    return sentence.endswith("?") or ", but " in rest or bool(re.search(_DOUBT, before_reason))
