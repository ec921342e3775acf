"""An agent that was trained with RLCard and saved by `torch.save(agent, "model.pth")`, as a bot."""

from pathlib import Path

import torch
from adapter import RLCardBot


class Trained(RLCardBot):
    # The file is a pickle of the whole agent and can run any code, so load only your own.
    agent = torch.load(Path(__file__).with_name("model.pth"), "cpu", weights_only=False)
    agent.set_device(torch.device("cpu"))
