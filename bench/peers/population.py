"""Values, Q-values and softmax gradients of a policy pair, in NumPy or SciPy, without proof."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import linalg

FloatArray = NDArray[np.float64]


class PopulationPeer:
    """`transition` has a row for each (s, a, b). If `is_matrix_free`, P_{x,f} is never formed."""

    def __init__(
        self,
        arrays: tuple[FloatArray, Any],
        gamma: float,
        policies: tuple[FloatArray, FloatArray],
        tolerance: float,
        is_matrix_free: bool,
    ) -> None:
        self.reward, self.transition = arrays
        self.gamma, self.tolerance = gamma, tolerance
        self.x, self.f = policies
        state_count = len(self.reward)
        weights = (self.x[:, :, None] * self.f[:, None, :]).reshape(state_count, -1)
        self.mean_reward = np.einsum("si,si->s", weights, self.reward.reshape(weights.shape))
        self.chain: Any
        if not sparse.issparse(self.transition):
            self.chain = (weights[:, None, :] @ self.transition.reshape(*weights.shape, -1))[:, 0]
            return
        offsets = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
        mixer = sparse.csr_array(
            (weights.ravel(), np.arange(weights.size, dtype=np.int32), offsets)
        )
        self.chain = (
            linalg.LinearOperator(
                (state_count, state_count),
                lambda v: mixer @ (self.transition @ v),
                lambda d: self.transition.T @ (mixer.T @ d),
                dtype=float,
            )
            if is_matrix_free
            else mixer @ self.transition
        )

    def _solve_system(self, chain: Any, right_side: FloatArray) -> Any:
        if isinstance(chain, np.ndarray):
            return np.linalg.solve(np.eye(len(chain)) - self.gamma * chain, right_side)
        operator = linalg.LinearOperator(
            chain.shape, lambda v: v - self.gamma * (chain @ v), dtype=float
        )
        # The initial guess avoids a breakdown for a uniform right side.
        guess = right_side / (1 - self.gamma) if chain is not self.chain else None
        return linalg.bicgstab(operator, right_side, guess, rtol=self.tolerance)[0]

    def compute_value(self) -> Any:
        return self._solve_system(self.chain, self.mean_reward)

    def compute_q(self) -> Any:
        next_values = self.transition @ self.compute_value()
        return self.reward + self.gamma * next_values.reshape(self.reward.shape)

    def compute_gradient(self, player: str) -> Any:
        """Return the gradient from the uniform start distribution."""
        state_count = len(self.reward)
        occupancy = self._solve_system(self.chain.T, np.full(state_count, 1 / state_count))
        policy, subscripts, opponent_policy = (
            (self.x, "sab,sb->sa", self.f) if player == "max" else (self.f, "sab,sa->sb", self.x)
        )
        mean_q = np.einsum(subscripts, self.compute_q(), opponent_policy)
        value = np.einsum("sa,sa->s", policy, mean_q)
        return occupancy[:, None] * policy * (mean_q - value[:, None])
