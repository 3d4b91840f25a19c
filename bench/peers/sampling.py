"""The inner loops of Algorithms 3 and 4 as a NumPy loop, for uniform tabular policies."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]


class Sampler:
    def __init__(self, reward: FloatArray, transition: FloatArray, gamma: float, seed: int) -> None:
        self.reward, self.gamma = reward, gamma
        self.state_count, self.action_count = reward.shape[:2]
        self.cumulative_transition = transition.cumsum(axis=-1)
        self.policy = np.full((self.state_count, self.action_count), 1 / self.action_count)
        self.cumulative_policy = self.policy.cumsum(axis=-1)
        self.rng = np.random.default_rng(seed)

    def sample_actions(self, s: int) -> tuple[int, int, int]:
        a, b = self.cumulative_policy[s, :-1].searchsorted(self.rng.random(2))
        return s, a, b

    def sample_successor(self, state_action: tuple[int, int, int]) -> tuple[int, int, int]:
        return self.sample_actions(
            int(self.cumulative_transition[state_action][:-1].searchsorted(self.rng.random()))
        )

    def sample_visitation(self, state_action: tuple[int, int, int]) -> tuple[int, int, int]:
        for _ in range(self.rng.geometric(1 - self.gamma) - 1):
            state_action = self.sample_successor(state_action)
        return state_action

    def estimate_q(self, state_action: tuple[int, int, int]) -> float:
        return float(self.reward[self.sample_visitation(state_action)]) / (1 - self.gamma)

    def compute_direction(self, sample_count: int, is_greedy_step: bool) -> FloatArray:
        """Return the average of `sample_count` iterates of SGD, projected onto the unit ball."""
        scores = np.eye(self.action_count) - self.policy[:, None]
        alpha = 1 / (2 * 2**0.5 * (2**0.5 + 2 / (1 - self.gamma)) * sample_count**0.5)
        w, iterate_sum = np.zeros_like(self.policy), np.zeros_like(self.policy)
        for _ in range(sample_count):
            state_action = self.sample_actions(int(self.rng.integers(self.state_count)))
            if is_greedy_step:
                s, psi = state_action[0], scores[state_action[0], state_action[1]]
                payoff = self.reward[state_action] + self.gamma * self.estimate_q(
                    self.sample_successor(state_action)
                )
                gradient_sample = payoff * (psi - scores[s, self.sample_actions(s)[1]])
            else:
                state_action = self.sample_visitation(state_action)
                s, psi = state_action[0], scores[state_action[0], state_action[2]]
                gradient_sample = (
                    self.estimate_q(state_action) - self.estimate_q(self.sample_actions(s))
                ) * psi
            w[s] -= 2 * alpha * (w[s] @ psi * psi - gradient_sample)
            w /= max(1.0, float(np.linalg.norm(w)))
            iterate_sum += w
        return iterate_sum / sample_count
