"""Chomp as a turn-based PettingZoo environment. It needs the package's ``pettingzoo`` extra."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from ._board import Board
from ._errors import BadInputError
from ._inputs import PositionLike

Observation = dict[str, NDArray[np.int8]]


def env(position: PositionLike, render_mode: str | None = None) -> AECEnv[str, Any, Any]:
    """A game from a position such as ``"4x7"``. An illegal bite ends it, and its player gets -1."""
    game = wrappers.TerminateIllegalWrapper(ChompEnv(position, render_mode), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(game))


class ChompEnv(AECEnv[str, Any, Any]):
    """The bare game, in which an illegal bite raises ``BadInputError``.

    An action is ``(row - 1) * cols + col - 1``. An observation has the cells that are left, as
    ``observation``, and the legal actions, as ``action_mask``. Whoever leaves only the poison gets
    1, and the other -1. ``board`` is the position, which a ``Tablebase`` can look up.
    """

    metadata = {"name": "chomp_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(self, position: PositionLike, render_mode: str | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.board = self._start = Board(position)
        if self._start.cells < 2:
            raise BadInputError("a game needs a cell besides the poison")
        if render_mode not in (None, "ansi", "human"):
            raise BadInputError('render_mode is "ansi", "human" or None')
        self.render_mode = render_mode
        self.possible_agents = ["player_0", "player_1"]
        self._shape = rows, cols = len(self._start), self._start[0]
        self.action_spaces = {agent: spaces.Discrete(rows * cols) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, self._shape, np.int8),
                action_mask=spaces.Box(0, 1, (rows * cols,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.board = self._start
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        cells = np.zeros(self._shape, np.int8)
        cells[: len(self.board)] = np.arange(self._shape[1]) < np.array(self.board.rows)[:, None]
        mask = cells.flatten() if agent == self.agent_selection else np.zeros(cells.size, np.int8)
        mask[0] = 0
        return {"observation": cells, "action_mask": mask}

    def step(self, action: int) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        row, col = divmod(int(action), self._shape[1])
        self.board = self.board.bite(row + 1, col + 1)
        self.agent_selection = self.possible_agents[1 - self.possible_agents.index(mover)]
        if self.board.rows == (1,):
            self.rewards = {mover: 1.0, self.agent_selection: -1.0}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        picture = "X" + "\n".join("#" * length for length in self.board)[1:]
        if self.render_mode == "human":
            print(picture, end="\n\n")
        return picture if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass
