"""The policy that train.py learns. It answers many tables with one matrix product."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uno_sdk import Action, Bot, View
from uno_sdk.learning import action_mask, decode_action, encode_view

WEIGHTS = np.load(Path(__file__).with_name("weights.npy"))  # Run train.py first.


class Learned(Bot):
    @classmethod
    def choose_many(cls, views: Sequence[View]) -> list[Action]:
        logits = np.array([encode_view(view) for view in views]) @ WEIGHTS
        masks = np.array([action_mask(view) for view in views])
        best = np.where(masks, logits, -np.inf).argmax(axis=1)
        return [decode_action(view, number) for view, number in zip(views, best, strict=True)]
