"""MDP input formats and answers, including those of QuantEcon, pymdptoolbox and pandas."""

from collections import namedtuple

import mdptoolbox.example
import mdptoolbox.mdp
import nashcert
import numpy as np
import pandas as pd
import pytest
import quantecon
from nashcert import Game, InputError
from nashcert.testing import WrongAnswer, assert_solves
from scipy import sparse

COLUMNS = {
    "state": [0, 0, 1],
    "action": [0, 1, 0],
    "next_state": [0, 1, 1],
    "probability": [1.0, 1.0, 1.0],
    "reward": np.array([1, 0, 2], np.float32),
}
REWARD = np.array([[1.0, 0], [2, 0]])
TRANSITION = np.array([[[1.0, 0], [0, 1]], [[0, 1], [1, 0]]])
Q = np.array([[17.2, 18], [20, 16.2]])
IDENTITY = sparse.csr_array(np.eye(2))


def test_from_transitions_accepts_each_table_type():
    frame = pd.DataFrame(COLUMNS)
    record_type = namedtuple("Record", list(COLUMNS))
    records = frame.to_dict("records")
    named_tuples = [record_type(**record) for record in records]
    indexed_frame = frame.set_index(["state", "action"])
    for table in (
        COLUMNS,
        frame,
        indexed_frame,
        frame.to_records(index=False),
        records,
        named_tuples,
    ):
        assert nashcert.solve(Game.from_transitions(table, 0.9)).lower == [18, 20]
    assert nashcert.solve(frame, discount=0.9).lower == [18, 20]
    assert nashcert.solve(Game.from_transitions(frame, 0.9, row_player="min")).lower == [10, 20]


def test_rejects_invalid_transition_table(repository_root):
    transition_log = pd.read_csv(repository_root / "tests/inputs/transition-log.csv")
    with pytest.raises(InputError, match="samples"):
        nashcert.solve(transition_log, discount=0.9)
    with pytest.raises(InputError):
        nashcert.solve(transition_log)
    with pytest.raises(InputError, match='row 1, column "reward"'):
        Game.from_transitions(pd.DataFrame(COLUMNS | {"reward": [1, np.nan, 2]}), 0.9)
    with pytest.raises(InputError, match="has 2 rows"):
        Game.from_transitions(COLUMNS | {"reward": [1, 2]}, 0.9)
    with pytest.raises(InputError, match="index_col=0"):
        nashcert.solve(pd.DataFrame({"Unnamed: 0": [0, 1], "left": [3, 1], "right": [0, 2]}))


@pytest.fixture
def mdp():
    return Game.from_arrays(REWARD, TRANSITION, 0.9, "sat")


@pytest.mark.parametrize(
    "policy", [[1, 0], (1, 0), np.array([1, 0], np.uint8), np.array([1.0, 0]), {"s1": 0, "s0": 1}]
)
def test_policy_accepts_action_indices(mdp, policy):
    assert nashcert.exploitability(mdp, policy).max_guarantee == pytest.approx([18, 20])
    assert nashcert.evaluate(mdp, policy).value == pytest.approx([18, 20])
    assert nashcert.compare(mdp, value=[18, 20], max_policy=policy, q=Q)
    assert nashcert.check(mdp, "eq-1", max_policy=policy)


def test_rejects_suboptimal_or_invalid_action_indices(mdp):
    assert not nashcert.compare(mdp, max_policy=[0, 0])
    assert not nashcert.compare(mdp, q=Q[::-1])
    with pytest.raises(InputError, match="positive policy"):
        nashcert.run(mdp, "agarwal-2021/npg", max_policy=[1, 0])
    for policy, message in (([2, 0], "index is 2"), ([-1, 0], "index is -1"), ([0.5, 0.5], "0.5")):
        with pytest.raises(InputError, match=message):
            nashcert.evaluate(mdp, policy)


def test_action_indices_refer_to_unmasked_axis():
    game = Game.from_arrays([[-np.inf, 1, 2]], np.ones((1, 3, 1)), 0, "sat")
    assert nashcert.evaluate(game, [2]).value[0] == 2
    assert nashcert.compare(game, q=[[-np.inf, 1, 2]])
    with pytest.raises(InputError, match="no action 0"):
        nashcert.evaluate(game, [0])


def test_rejects_padding_when_labels_and_indices_differ():
    game = Game.from_transitions(COLUMNS | {"action": [0, 1, 1]}, 0.9)
    with pytest.raises(InputError, match="by position or by the labels"):
        nashcert.compare(game, q=[[17.2, 18], [0, 20]])
    assert nashcert.compare(game, q={0: {0: 17.2, 1: 18}, 1: {1: 20}})


def test_batch_and_claim_accept_action_indices(mdp):
    batch_result = nashcert.exploitability(mdp, [[1, 0], [0, 0], [1, 1]], batch=True)
    assert batch_result.max_guarantee[:, 0] == pytest.approx([18, 10, 0])

    def check_optimal_policy(case):
        case.equal(case.guarantee([1, 0]), case.optimal_value())

    assert nashcert.check(mdp, check_optimal_policy).claims[0].verdict == "holds"


def test_compare_accepts_quantecon_backward_induction(mdp):
    ddp = quantecon.markov.DiscreteDP(REWARD, TRANSITION, 0.9)
    values, action_indices = quantecon.markov.backward_induction(ddp, 4)
    q = REWARD + 0.9 * np.einsum("sat,ht->hsa", TRANSITION, values[1:])
    assert nashcert.compare(mdp, value=values, max_policy=action_indices, q=q, horizon=4)
    assert not nashcert.compare(mdp, max_policy=action_indices[::-1], horizon=4)
    with pytest.raises(InputError, match="probabilities by state or action indices by step"):
        nashcert.evaluate(mdp, np.eye(2, dtype=int), horizon=2)
    assert nashcert.evaluate(mdp, np.eye(2), horizon=2).value == pytest.approx([1.9, 0.9])


def test_accepts_sparse_successor_dependent_rewards():
    state_count = 10_000
    stay_matrix = sparse.identity(state_count, format="csr")
    advance_matrix = sparse.csr_array(
        (np.ones(state_count), (range(state_count), np.roll(range(state_count), -1)))
    )
    transitions = [stay_matrix, (stay_matrix + advance_matrix) / 2]
    game = Game.from_arrays([stay_matrix, 6 * advance_matrix], transitions, 0.5, "ast")
    assert nashcert.solve(game, 6).value == pytest.approx(6)
    rows = sparse.csr_array(TRANSITION.reshape(4, 2))
    game = Game.from_arrays(sparse.csr_array(rows * REWARD.reshape(4, 1)), rows, 0.9, "sat")
    assert nashcert.solve(game).lower == [18, 20]


def test_pairs_accept_uint8_indices():
    states, actions = (indices.ravel().astype(np.uint8) for indices in np.indices((100, 3)))
    transition = sparse.csr_array((np.ones(300), (range(300), states)))
    game = Game.from_arrays(actions * 1.0, transition, 0.5, "sat", pairs=(states, actions))
    assert set(nashcert.solve(game).lower) == {4}


def test_mdp_arrays_round_trip(mdp):
    reward, transition, _ = mdp.to_arrays("ast")
    assert (reward == REWARD).all() and (transition == TRANSITION.transpose(1, 0, 2)).all()
    assert Game.from_arrays(*mdp.to_arrays("sat"), "sat").to_json() == mdp.to_json()
    with pytest.raises(InputError, match="max player has up to"):
        mdp.to_arrays("sbt")


def solve_with_quantecon(reward, transition, discount):
    result = quantecon.markov.DiscreteDP(reward, transition, discount).solve()
    return result.v, result.sigma


def test_assert_solves_accepts_mdp_solvers():
    def solve_with_mdptoolbox(reward, transition, discount):
        solver = mdptoolbox.mdp.PolicyIteration(transition, reward, discount)
        solver.run()
        return solver.V, solver.policy

    def solve_cost_mdp(cost, transition, discount):
        value, policy = solve_with_quantecon(-cost, transition, discount)
        return -value, policy

    assert_solves(solve_with_quantecon, axes="sat")
    assert_solves(solve_with_mdptoolbox, axes="ast", discounts=[0.5, 0.9], cases=20)
    assert_solves(solve_cost_mdp, axes="sbt")
    with pytest.raises(WrongAnswer, match="row player"):
        assert_solves(solve_cost_mdp, axes="sat")
    with pytest.raises(InputError, match="axes must hold"):
        assert_solves(solve_cost_mdp, axes="sa")


def test_accepts_ragged_lists_and_sparse_variants():
    ragged_game = Game.from_arrays([[1, 0], [2]], [[[1, 0], [0, 1]], [[0, 1]]], 0.9, "sat")
    assert Game.from_arrays(*ragged_game.to_arrays("sat"), "sat").to_json() == ragged_game.to_json()
    sparse_reward_game = Game.from_arrays(sparse.csr_array(REWARD), TRANSITION, 0.9, "sat")
    assert nashcert.solve(ragged_game).lower == nashcert.solve(sparse_reward_game).lower == [18, 20]
    matrices = np.array([sparse.csr_matrix(np.eye(3))] * 2, dtype=object)
    assert nashcert.solve(Game.from_arrays(matrices, matrices, 0.5, "ast")).lower == [2, 2, 2]


def test_pandas_tables_are_aligned_by_label(mdp):
    for index in (["s1", "s0"], [1, 0]):
        assert nashcert.compare(mdp, value=pd.Series([20, 18], index=index))
        assert nashcert.compare(mdp, max_policy=pd.Series([0, 1], index=index))
        for policy in (pd.Series([0, 1], index=index), pd.DataFrame(np.eye(2), index=index)):
            assert nashcert.exploitability(mdp, policy).max_guarantee == pytest.approx([18, 20])
        assert nashcert.compare(mdp, q=pd.DataFrame(Q[::-1, ::-1], index=index, columns=[1, 0]))
    assert nashcert.compare(mdp, value=pd.Series([18, 20]), q=pd.DataFrame(Q))
    assert not nashcert.compare(mdp, value=pd.Series([18, 20], index=["s1", "s0"]))
    with pytest.raises(InputError, match=r"exactly one key for each of game\.names"):
        nashcert.compare(mdp, value=pd.Series([18, 20], index=["s1", "S0"]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda game: nashcert.compare(game, q={"s0": {0: 1}, "s1": {0: 1, 1: 1}}),
            "lacks an action",
        ),
        (lambda game: nashcert.evaluate(game, [1, 0, 0]), "3 entries for 2 states"),
        (
            lambda game: nashcert.exploitability(game, nashcert.solve(game), logits=True),
            "probabilities",
        ),
        (lambda game: nashcert.compare(game, value=[18, 20], start="s1"), "start has no effect"),
        (lambda game: nashcert.evaluate(game, horizon=2, fisher=True), "only for discounted games"),
        (lambda game: nashcert.conform(dict, mdp="both"), "must be max or min"),
        (lambda game: game.to_arrays("sat", reward_axes="sb"), "reward_axes must hold"),
        (lambda game: game.to_arrays("ast", sparse=True), "sparse=True requires"),
        (lambda _: nashcert.solve([[10**400]]).game.to_arrays(), "range of float64"),
        (lambda _: Game.from_arrays([IDENTITY], [IDENTITY] * 2, 0, "ast"), "shape of transition"),
        (lambda _: Game.from_arrays(IDENTITY, IDENTITY, 0, "abst"), "one axis of actions"),
        (lambda _: Game.from_arrays([1], [[1]], 0, "sat", pairs=([0.5], [0])), "integers"),
        (lambda _: Game.from_transitions([(0, 0, 0, 1, 1)], 0), "named tuples"),
        (lambda _: Game.from_transitions(COLUMNS | {"state": 0}, 0), "must be a list"),
        (lambda _: Game.from_transitions(pd.DataFrame(columns=["s", "s"]), 0), "two columns"),
    ],
)
def test_rejects_invalid_argument_with_reason(mdp, call, message):
    with pytest.raises(InputError, match=message):
        call(mdp)


def test_quantecon_arrays_give_same_solution():
    R = np.array([[5, 10, -np.inf], [-np.inf, -np.inf, -1]])
    Q = np.array([[[0.5, 0.5], [0, 1], [0, 0]], [[0.5, 0.5], [0.5, 0.5], [0, 1]]])
    ddp = quantecon.markov.DiscreteDP(R, Q, 0.95)
    reference_solution = ddp.solve()
    pairs = np.nonzero(np.isfinite(R))
    for game in (
        Game.from_arrays(R, Q, 0.95, "sat"),
        Game.from_arrays(R[pairs], sparse.csr_array(Q[pairs]), 0.95, "sat", pairs=pairs),
    ):
        solution = nashcert.solve(game)
        assert np.allclose(solution.value, reference_solution.v)
        assert np.array_equal(solution.max_policy.argmax(axis=1), reference_solution.sigma)
        values, _ = quantecon.markov.backward_induction(ddp, 4)
        assert nashcert.compare(game, value=values, horizon=4)
    with pytest.raises(InputError, match="-inf forbids a whole action of the max player"):
        Game.from_arrays(-R, Q, 0.95, "sat")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_pymdptoolbox_arrays_give_same_solution(is_sparse):
    P, R = mdptoolbox.example.forest(5, is_sparse=is_sparse)
    reference_solution = mdptoolbox.mdp.RelativeValueIteration(
        *mdptoolbox.example.forest(5), epsilon=1e-9
    )
    reference_solution.run()
    game = Game.from_arrays(R, P, axes="ast", average=True)
    assert nashcert.compare(game, value=[reference_solution.average_reward] * 5)
    P, R = mdptoolbox.example.forest(2, is_sparse=is_sparse)
    with pytest.raises(InputError, match="reward_axes"):
        Game.from_arrays(R, P, 0.9, "ast")
    assert np.array_equal(
        Game.from_arrays(R, P, 0.9, "ast", reward_axes="sa").to_arrays()[0][..., 0], R
    )
