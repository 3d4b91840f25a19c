"""Trains Stable-Baselines3's PPO on soccer, and tests its GAE and its gradient against the truth.

pip install stable-baselines3
"""

import math
import time
from dataclasses import dataclass
from typing import Any

import nashcert
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.env_util import make_vec_env

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

GAME = nashcert.generate("soccer", width=4, height=2)
ACTION_COUNT = 5
ENV_COUNT = 64
#: An episode is tested only if it starts this many steps before the end of the rollout buffer.
END_MARGIN = 150


def make_features(state_name: str) -> list[float]:
    """Scale both players' coordinates and the ball holder to [-1, 1]. A name is like A2_1B1_0a."""
    max_x, max_y, min_x, min_y = (int(state_name[i]) for i in (1, 3, 5, 7))
    ball = 1 if state_name.endswith("a") else -1
    return [max_x / 1.5 - 1, 2 * max_y - 1, min_x / 1.5 - 1, 2 * min_y - 1, ball]


FEATURES = np.array([make_features(name) for name in GAME.names], dtype=np.float32)


def make_agent(env_options: dict[str, Any], **ppo_options: Any) -> PPO:
    """Create a PPO agent, with one hidden layer, that is the max player against a uniform one."""
    env = make_vec_env(
        lambda: nashcert.make_gymnasium_env(GAME, observations=FEATURES, **env_options), ENV_COUNT
    )
    gamma = env.get_attr("discount")[0]
    return PPO(
        "MlpPolicy", env, gamma=gamma, policy_kwargs={"net_arch": [32]}, device="cpu", **ppo_options
    )


def compute_log_probabilities(agent: PPO) -> torch.Tensor:
    return agent.policy.get_distribution(torch.as_tensor(FEATURES)).distribution.logits


def compute_policy(agent: PPO) -> Floats:
    return np.asarray(compute_log_probabilities(agent).detach().double().softmax(dim=1))


def train_agent(faces_best_response: bool, update_count: int) -> PPO:
    """Train an agent, and print its exact value and exploitability."""
    agent = make_agent({}, n_steps=32, batch_size=512, learning_rate=0.01, seed=0)
    start_time = time.process_time()
    print("  steps  value against uniform  exploitability")
    for update in range(update_count + 1):
        policy = compute_policy(agent)
        result = nashcert.exploitability(GAME, policy)
        if update % 10 == 0:
            value = nashcert.evaluate(GAME, policy, digits=6).value @ GAME.rho
            print(f"{agent.num_timesteps:7} {value:22.3f} {result.max_gap:15.3f}")
        if faces_best_response:
            agent.env.env_method("set_opponent_policy", result.min_response)
        if update < update_count:
            agent.learn(agent.n_steps * ENV_COUNT, reset_num_timesteps=False)
    print(f"CPU time: {time.process_time() - start_time:.0f} s")
    return agent


@dataclass
class Rollouts:
    """The contents of a rollout buffer, as arrays indexed by time and by environment."""

    states: Integers
    actions: Integers
    advantages: Floats
    #: The time step within the episode.
    steps: Integers
    #: The index of the episode, or -1 if the end of the buffer may have cut the episode short.
    episodes: Integers

    def sum_by_episode(self, values: Floats, groups: Integers, group_count: int) -> Floats:
        """Sum `values` by episode and group. The rows of the result are independent samples."""
        is_complete = self.episodes >= 0
        sums = np.zeros((self.episodes.max() + 1, group_count))
        np.add.at(sums, (self.episodes[is_complete], groups[is_complete]), values[is_complete])
        return sums


def collect_rollouts(
    trained_agent: PPO, env_options: dict[str, Any], gae_lambda: float, step_count: int
) -> tuple[PPO, Rollouts]:
    """Fill the buffer of a copy of `trained_agent`, whose `train` computes only the gradient."""
    agent = make_agent(
        env_options,
        gae_lambda=gae_lambda,
        n_steps=step_count,
        batch_size=step_count * ENV_COUNT,
        n_epochs=1,
        learning_rate=0.0,
        normalize_advantage=False,
        vf_coef=0,
        max_grad_norm=math.inf,
        seed=1000,
    )
    agent.policy.load_state_dict(trained_agent.policy.state_dict())
    agent.learn(0)  # This resets the environments.
    callback = ConvertCallback(None)
    callback.init_callback(agent)
    buffer = agent.rollout_buffer
    agent.collect_rollouts(agent.env, callback, buffer, step_count)

    state_by_features = {features.tobytes(): s for s, features in enumerate(FEATURES)}
    states = np.array(
        [[state_by_features[x.tobytes()] for x in row] for row in buffer.observations]
    )
    times = np.arange(step_count)[:, None]
    start_times = np.maximum.accumulate(np.where(buffer.episode_starts, times, 0))
    is_complete = start_times < step_count - END_MARGIN
    episodes = np.full(states.shape, -1)
    episode_keys = start_times * ENV_COUNT + np.arange(ENV_COUNT)
    episodes[is_complete] = np.unique(episode_keys[is_complete], return_inverse=True)[1]
    actions, advantages = buffer.actions[..., 0].astype(int), buffer.advantages.astype(float)
    return agent, Rollouts(states, actions, advantages, times - start_times, episodes)


def compare_gae(trained_agent: PPO, step_limit: int = 3, gae_lambda: float = 0.95) -> None:
    """Compare the buffer's advantages under a time limit with three exact expectations."""
    agent, rollouts = collect_rollouts(
        trained_agent, {"max_episode_steps": step_limit}, gae_lambda, 1000
    )
    critic = agent.policy.predict_values(torch.as_tensor(FEATURES)).detach().numpy()[:, 0]
    arrays = GAME.to_arrays()
    games = {
        "the critic's value follows the time limit": nashcert.Game.from_arrays(
            *arrays, ending="missing", horizon=step_limit, terminal=critic
        ),
        "the time limit terminates the episode": GAME.replace(horizon=step_limit),
        "there is no time limit": GAME,
    }
    groups = (FEATURES[rollouts.states, -1] > 0) * ACTION_COUNT + rollouts.actions
    for hypothesis, game in games.items():
        evaluation = nashcert.evaluate(game, compute_policy(agent), digits=6)
        gae = np.broadcast_to(
            evaluation.compute_gae("max", gae_lambda, critic),
            (step_limit, GAME.states, ACTION_COUNT),
        )
        errors = rollouts.advantages - gae[rollouts.steps, rollouts.states, rollouts.actions]
        sums = rollouts.sum_by_episode(errors, groups, 2 * ACTION_COUNT)
        z_scores = sums.mean(axis=0) / sums.std(axis=0) * math.sqrt(len(sums))
        print(
            f"If {hypothesis}: mean error {errors[rollouts.episodes >= 0].mean():.4f}, "
            f"largest |z| {abs(z_scores).max():.1f} in {len(sums)} episodes"
        )


def list_actor_parameters(agent: PPO) -> list[torch.Tensor]:
    policy = agent.policy
    return [*policy.mlp_extractor.policy_net.parameters(), *policy.action_net.parameters()]


def compute_scores(agent: PPO) -> Floats:
    """Return the Jacobian of the log-probabilities, with a row for each (s, a)."""
    log_probabilities = compute_log_probabilities(agent).ravel()
    blocks = torch.autograd.grad(
        log_probabilities,
        list_actor_parameters(agent),
        torch.eye(len(log_probabilities)),
        is_grads_batched=True,
    )
    return np.asarray(torch.cat([block.flatten(1) for block in blocks], dim=1).double())


def compare_gradient(trained_agent: PPO, terminate_on_discount: bool) -> None:
    """Test each episode's term of PPO's gradient, with lambda = 1, against the true gradient."""
    agent, rollouts = collect_rollouts(
        trained_agent, {"terminate_on_discount": terminate_on_discount}, 1, 2000
    )
    policy, scores = compute_policy(agent), compute_scores(agent)
    rows = rollouts.states * ACTION_COUNT + rollouts.actions

    # Confirm that PPO's own gradient is the mean of advantage * score over its buffer.
    agent.train()
    ppo_gradient = -torch.cat([p.grad.ravel() for p in list_actor_parameters(agent)]).numpy()
    weights = np.bincount(rows.ravel(), rollouts.advantages.ravel(), len(scores)) / rows.size
    np.testing.assert_allclose(ppo_gradient, weights @ scores, atol=1e-6)

    samples = rollouts.sum_by_episode(rollouts.advantages, rows, len(scores)) @ scores
    mean = samples.mean(axis=0)
    gradient = nashcert.compute_policy_gradient(GAME, policy, jacobian=scores).gradient
    norm_ratio = np.linalg.norm(mean) / np.linalg.norm(gradient)
    cosine = mean @ gradient / (gradient @ gradient) / norm_ratio
    print(f"{len(samples)} episodes: cosine {cosine:.3f}, norm ratio {norm_ratio:.3f}")
    try:
        print(nashcert.testing.assert_unbiased(GAME, policy, None, samples, jacobian=scores))
    except AssertionError as error:
        print(error)


def main() -> None:
    torch.set_num_threads(1)
    nashcert.set_threads(1)
    print("Training against the uniform policy")
    train_agent(False, 40)
    print("\nTraining against a best response to the current policy")
    train_agent(True, 40)
    print("\nTraining the agent to test, whose policy is still far from deterministic")
    agent = train_agent(False, 2)
    print("\nGAE")
    compare_gae(agent)
    for terminate_on_discount in (False, True):
        print(f"\nGradient with {terminate_on_discount=}")
        compare_gradient(agent, terminate_on_discount)


if __name__ == "__main__":
    main()
