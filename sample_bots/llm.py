"""A bot that asks a language model, on any server that has OpenAI's chat API.

    arena host llm greedy --param llm.model=NAME --param llm.url=URL --move-time off

The key is read from OPENAI_API_KEY. Copy this file to change more than its parameters allow.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import sqlite3
import time
from pathlib import Path
from typing import Any

import platformdirs

from uno_sdk import Action, Bot, BotError, StopRun, View

try:
    import openai
    import openai.resources.chat  # The client would otherwise import it on the first move's clock.
except ImportError:
    raise BotError("llm needs the extra `llm`. Install it with: pip install openai") from None

PROMPT = """{position}

Which one of these actions do you choose? You may think first. \
End your reply with "Answer:" and that action."""
"""The default prompt. It has no example of an answer, since small models copy the example."""
ASK_AGAIN = "That was not one legal action. Reply with exactly one of these: {actions}"
NOTE_LENGTH = 500
FAILURES_TO_STOP = 5


class LanguageModel(Bot):
    concurrency = 8

    def setup(
        self,
        model: str,
        url: str = "",
        prompt: str = PROMPT,
        history: int = 60,
        temperature: float | None = None,
        max_tokens: int | None = None,
        extra: dict[str, Any] = {},  # noqa: B006  The default tells `--param` to expect JSON.
        key_variable: str = "OPENAI_API_KEY",
        cache: str = "answers",
    ) -> None:
        self.url, self.key_variable = url or os.environ.get("OPENAI_BASE_URL"), key_variable
        if not self.url:
            raise StopRun("it has no server. Give it --param NAME.url=URL or set OPENAI_BASE_URL")
        self.key = os.environ.get(key_variable, "").strip()
        self.prompt = prompt if "{position}" in prompt else f"{{position}}\n\n{prompt}"
        self.history = max(history, 0)
        self.cache = platformdirs.user_cache_path("uno-arena", False) / "llm" / f"{cache}.sqlite"
        given = {"model": model, "temperature": temperature, "max_tokens": max_tokens}
        self.settings: dict[str, Any] = {k: v for k, v in given.items() if v is not None}
        self.settings["extra_body"] = extra

    def choose(self, view: View) -> Action | str:
        question = self.prompt.replace("{position}", view.describe(self.history))
        messages = [{"role": "user", "content": question}]
        reasoning, text = self.ask(messages, view)
        said = [reasoning, text]
        if (action := view.find_action(text)) is None:
            view.count("retries", 1)
            again = ASK_AGAIN.format(actions=", ".join(map(str, view.legal_actions)))
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": again}]
            reasoning, text = self.ask(messages, view)
            said += ["(Asked again.)", reasoning, text]
            action = view.find_action(text)
        note = "\n".join(filter(None, said))
        view.note(note if len(note) <= NOTE_LENGTH else f"…{note[1 - NOTE_LENGTH :]}")
        return action or f"(unclear) {text}"  # The referee counts this as an illegal action.

    def ask(self, messages: list[Any], view: View) -> tuple[str, str]:
        """Return the model's reasoning and its reply, from the cache if it was asked before."""
        request = json.dumps([self.url, self.settings, messages], sort_keys=True)
        key = hashlib.sha256(request.encode()).hexdigest()
        try:
            with contextlib.closing(open_cache(self.cache)) as cache:
                find = functools.partial(cache.execute, "SELECT answer FROM answers WHERE key = ?")
                if find([key]).fetchall():
                    view.count("cached", 1)
                else:
                    fresh = json.dumps(self.call(messages, view))
                    cache.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [key, fresh])
                # If two processes asked at once, both use the stored answer, as a resume would.
                answer = json.loads(find([key]).fetchone()[0])
        except Exception as error:  # None of this is the model's fault, so it must not lose by it.
            raise StopRun(self.without_key(self.explain(error))[:NOTE_LENGTH]) from None
        for name, amount in answer["counts"].items():
            view.count(name, amount)
        return answer["reasoning"], answer["text"]

    def call(self, messages: list[Any], view: View) -> dict[str, Any]:
        """Return the server's answer, after waiting out rate limits and brief failures."""
        client, waits, failures = client_for(self.url, self.key), 0, 0
        while True:
            # With a short clock, the arena reports the late answer and says which flag to give.
            timeout = min(0.95 * view.time_left, 600) if view.time_left > 5 else 10
            try:
                reply = client.chat.completions.create(
                    messages=messages, timeout=timeout, **self.settings
                )
                break
            except openai.RateLimitError as error:
                if error.code == "insufficient_quota":  # Waiting would not help.
                    raise
                asked = error.response.headers.get("retry-after", "")
                pause = max(int(asked), 0.5) if asked.isdecimal() else 2 ** min(waits, 6)
                cause: Exception = error
            except (openai.InternalServerError, openai.APIConnectionError) as error:
                failures += 1
                if failures == FAILURES_TO_STOP or isinstance(error, openai.APITimeoutError):
                    raise
                pause, cause = 2**failures / 4, error
            if pause + 1 > view.time_left:
                raise StopRun(f"{self.explain(cause)}. To wait longer, give --move-time off")
            time.sleep(pause)
            waits += 1
        if not getattr(reply, "choices", None):
            raise StopRun(f"the server's reply is not a chat completion: {reply}")
        message, usage = reply.choices[0].message, reply.usage
        reasoning = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", "")
        counts = {"calls": 1, "waits": waits}
        if usage:
            counts |= {"tokens": usage.total_tokens, "output_tokens": usage.completion_tokens}
        return {
            "reasoning": self.without_key(str(reasoning or "").strip()),
            "text": self.without_key(str(message.content or "").strip()),
            "counts": {name: amount for name, amount in counts.items() if amount},
        }

    def explain(self, error: Exception) -> str:
        """Return the cause of a failure, in a form that says what to do about it."""
        if isinstance(error, openai.APITimeoutError):
            return "the server did not answer in time. For a slow model, give --move-time off"
        if isinstance(error, openai.APIConnectionError):
            return f"cannot reach the server: {error.__cause__ or error}"
        if isinstance(error, openai.APIStatusError):
            key = f"{self.key_variable} {'is refused' if self.key else 'is not set'}, and "
            hints = {401: key, 403: key, 404: "the model's name or the URL may be wrong, since "}
            body = error.body.get("message", error.body) if type(error.body) is dict else error.body
            hint = hints.get(error.status_code, "")
            return f"{hint}the server answered {error.status_code}: {body}"
        if isinstance(error, sqlite3.Error):
            return f"cannot use its cache of answers, {self.cache}: {error}"
        return str(error)

    def without_key(self, text: str) -> str:
        """Return the text with the key hidden. A key as short as "none" is only a placeholder."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text


@functools.cache
def client_for(url: str, key: str) -> openai.OpenAI:
    """Return this process's client. It needs some key, though a local server ignores it."""
    return openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0)


def open_cache(file: Path) -> sqlite3.Connection:
    """Open a cache of answers, which any number of processes and runs may share."""
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    cache = sqlite3.connect(file, timeout=60, isolation_level=None)
    cache.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)")
    return cache
