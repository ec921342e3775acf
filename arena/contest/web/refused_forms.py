"""Carries what was typed in a form to the page that refuses it."""

from __future__ import annotations

from typing import Any

from starlette.requests import Request


def keep_typed(request: Request, form: str, **variables: object) -> None:
    """Say which form's template, filled in with what, a refusal of this request is to show."""
    request.state.typed = {"form": form, **variables}


def typed_in(request: Request) -> dict[str, Any]:
    return getattr(request.state, "typed", {"form": None})
