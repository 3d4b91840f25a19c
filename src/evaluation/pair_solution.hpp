// The values and the occupancy of a policy pair under each objective, at one working accuracy.
//
// x and f are the policies of the max and min players. A table by action or by joint action is
// concatenated over the states, and then over the time steps of a finite horizon.
#pragma once

#include "long_run.hpp"
#include "nashcert/game/temperatures.hpp"
#include "nashcert/linalg/discounted_system.hpp"

namespace nashcert::evaluation {

/// The inputs of an evaluation other than the policies.
struct PairProblem {
  Game game;
  Temperatures tau;
  Exactness exactness;
  /// Returns the start distribution.
  std::function<Vector()> get_start;
};

/// Throws NotApplicable if a joint action of `game` has a nonzero reward. It is played at the
/// recurrent state `s`.
void require_zero_reward(const Game& game, size_t s, size_t entry_index);

template <class T>
class PairSolution {
 public:
  using Values = std::vector<T>;

  /// `problem` must outlive this object.
  PairSolution(const PairProblem& problem, PerPlayer<Values> policies,
               DynamicsFactory<T> make_dynamics)
      : problem_(problem),
        policies_(std::move(policies)),
        make_dynamics_(std::move(make_dynamics)) {}

  const Game& game() const { return problem_.game; }
  const Temperatures& tau() const { return problem_.tau; }
  Tolerance tolerance() const { return tolerance_; }

  /// Tightens the tolerance. Earlier solutions become the initial guesses of the next ones.
  void require_tolerance(Tolerance tolerance) {
    if (tolerance.log2_residual >= tolerance_.log2_residual) return;
    tolerance_ = tolerance;
    if (game().setting().horizon) return;
    if (!values_.empty()) value_guess_ = std::move(std::exchange(values_, {})[0]);
    if (!occupancies_.empty()) occupancy_guess_ = std::move(std::exchange(occupancies_, {})[0]);
  }

  /// Returns all probabilities of `player`: those of one step if the policy is stationary.
  const Values& policy(Player player) const { return policies_[player]; }
  /// Returns the index in policy(`player`) of the first action of state `s` at `step`.
  size_t get_action_offset(Player player, size_t step, size_t s) const {
    const std::vector<size_t>& offsets = game().data().action_offsets[player];
    return (is_stationary(player) ? 0 : step * offsets.back()) + offsets[s];
  }
  std::span<const T> get_distribution(Player player, size_t step, size_t s) const {
    return {&policies_[player][get_action_offset(player, step, s)], game().action_count(player, s)};
  }
  bool is_stationary(Player player) const {
    return policies_[player].size() == game().data().action_offsets[player].back();
  }

  /// Returns the entropy term of an action with the probability `p` > 0: -tau ln x(a | s) for the
  /// max player, and tau ln f(b | s) for the min player (Zhao et al. 2021, Eq. 24).
  T compute_entropy_term(Player player, const T& p) const {
    return T(player == Player::max ? -tau().max : tau().min) * log(p);
  }
  /// Returns the expectation of compute_entropy_term() at state `s`.
  T compute_entropy_bonus(Player player, size_t step, size_t s) const {
    T bonus = 0;
    if (tau()[player].is_zero()) return bonus;
    for (const T& p : get_distribution(player, step, s)) {
      if (!is_exact_zero(p)) bonus += p * compute_entropy_term(player, p);
    }
    return bonus;
  }

  /// The result is valid until the next call with another step.
  Dynamics<T>& get_dynamics(size_t step) {
    if (!game().is_time_dependent() && is_stationary(Player::max) && is_stationary(Player::min))
      step = 0;
    if (!dynamics_ || step != dynamics_step_) {
      dynamics_ = make_dynamics_(game().at_step(step), get_step_policies(step));
      dynamics_step_ = step;
    }
    return *dynamics_;
  }

  /// Returns r_{x,f} with the entropy bonuses.
  Values compute_rewards(size_t step) {
    Values r = get_dynamics(step).compute_rewards();
    if (!is_regularised(tau())) return r;
    for_each_state<T>(game(), [&](size_t s) {
      for (const Player player : both_players) r[s] += compute_entropy_bonus(player, step, s);
    });
    return r;
  }

  /// Returns `b` + `discount` P_{x,f} `v` at `step`, or the same with the transpose.
  Values apply_step(size_t step, const Values& b, const Real& discount, const Values& v,
                    Operand operand) {
    const Values product = get_dynamics(step).multiply(v, operand);
    const auto& factor = static_cast<T>(discount);
    return compute_entries(v.size(), [&](size_t s) {
      T result = b[s] + factor * product[s];
      if constexpr (std::same_as<T, Real>) {
        if (problem_.exactness != Exactness::insisted)
          return enclose_if_oversized(std::move(result));
      }
      return result;
    });
  }

  /// Returns V^{x,f} before `step`, or the differential value for the average objective. Without a
  /// horizon, it does not depend on `step`.
  const Values& get_values(size_t step) {
    if (values_.empty()) values_ = compute_values();
    return values_[game().setting().horizon ? step : 0];
  }
  /// Returns the long-run average reward of each state, for the average objective.
  const Values& get_gain() {
    get_values(0);
    return gain_;
  }

  /// Returns gamma^h Pr(s_h = s) for the step h of a finite horizon. Without a horizon, returns its
  /// sum over h: over the transient states only for the total objective, and as a long-run
  /// frequency for the average.
  const Values& get_occupancy(size_t step) {
    if (occupancies_.empty()) occupancies_ = compute_occupancies();
    return occupancies_[step];
  }
  /// Returns true if get_occupancy(`step`) is positive at state `s`.
  bool is_visited(size_t step, size_t s) {
    get_occupancy(step);
    return is_visited_[step][s];
  }
  /// Returns the number that divides the occupancy to give the visitation distribution.
  T compute_normaliser() const {
    if (game().objective() == Objective::total) {
      throw NotApplicable(
          "the visitation distribution is undefined for the objective total; expected a discount "
          "below 1, a horizon or the average");
    }
    if (game().is_discounted()) return T(game().effective_horizon());
    const size_t H = game().steps();
    return T(surely_equal(game().gamma(), 1) ? Real(H)
                                             : (1 - pow(game().gamma(), H)) / (1 - game().gamma()));
  }

  /// Computes the values and the occupancy, concurrently where they are two independent solves.
  void solve_values_and_occupancy() {
    const bool is_concurrent = game().is_discounted() && game().nonzero_count() > 50'000;
    if (is_concurrent) get_dynamics(0).get_pattern();
    parallel_for(2, is_concurrent ? 1 : 2,
                 [&](size_t i) { i == 0 ? get_values(0) : get_occupancy(0); });
  }

  /// Returns start' H for the deviation matrix H, for the average objective.
  Values compute_start_deviation() {
    return make_long_run_operators(Operand::distributions)
        .apply_deviation(enclose_entries<T>(problem_.get_start()), get_occupancy(0));
  }

  const RecurrentClasses& get_recurrent_classes() {
    const auto can_terminate = [&](size_t s) {
      bool has_termination = false;
      for_each_played_entry(
          game(), get_step_policies(0), s, [&](size_t entry_index, size_t, size_t) {
            has_termination |= game().data().can_terminate && game().can_terminate(entry_index);
          });
      return has_termination;
    };
    if (!classes_) classes_ = find_recurrent_classes(get_dynamics(0).get_pattern(), can_terminate);
    return *classes_;
  }

  ChainSolver<T> make_solver(const Real& discount, Operand operand) {
    if (game().is_discounted()) return {get_dynamics(0), {discount, operand, {}}, tolerance_};
    return {
        get_dynamics(0), {discount, operand, get_recurrent_classes().reference_states}, tolerance_};
  }

 private:
  StepPolicies<T> get_step_policies(size_t step) const {
    StepPolicies<T> policies;
    for (const Player player : both_players) {
      policies[player] = {&policies_[player][get_action_offset(player, step, 0)],
                          game().data().action_offsets[player].back()};
    }
    return policies;
  }

  LongRunOperators<T> make_long_run_operators(Operand operand) {
    return {get_dynamics(0), get_recurrent_classes(), operand, tolerance_};
  }

  std::vector<Values> compute_values() {
    if (game().objective() == Objective::finite) {
      std::vector<Values> V(game().steps() + 1);
      V.back() = enclose_entries<T>(game().terminal_values());
      for (size_t h = game().steps(); h-- > 0;) {
        check_interrupt();
        V[h] = apply_step(h, compute_rewards(h), game().gamma(), V[h + 1], Operand::values);
      }
      return V;
    }
    if (game().objective() == Objective::total) {
      for (size_t s = 0; s < game().states(); ++s) {
        if (!get_recurrent_classes().is_recurrent[s]) continue;
        for_each_played_entry(game(), get_step_policies(0), s,
                              [&](size_t entry_index, size_t, size_t) {
                                require_zero_reward(game(), s, entry_index);
                              });
      }
    }
    const Values r = compute_rewards(0);
    if (game().objective() != Objective::average)
      return {make_solver(game().gamma(), Operand::values).solve(r, value_guess_)};
    const LongRunOperators<T> operators = make_long_run_operators(Operand::values);
    gain_ = operators.apply_limit(r);
    return {operators.apply_deviation(r, gain_)};
  }

  std::vector<Values> compute_occupancies() {
    const Vector start = problem_.get_start();
    std::vector<Values> mu{enclose_entries<T>(start)};
    is_visited_ = find_visited_states(start);
    if (game().objective() == Objective::finite) {
      for (size_t h = 0; h + 1 < game().steps(); ++h) {
        check_interrupt();
        mu.push_back(
            apply_step(h, Values(start.size()), game().gamma(), mu[h], Operand::distributions));
      }
    } else {
      mu[0] =
          game().objective() == Objective::average
              ? make_long_run_operators(Operand::distributions).apply_limit(mu[0])
              : make_solver(game().gamma(), Operand::distributions).solve(mu[0], occupancy_guess_);
    }
    for (size_t h = 0; h < mu.size(); ++h) {
      for (size_t s = 0; s < start.size(); ++s) {
        if (!is_visited_[h][s]) mu[h][s] = 0;
      }
    }
    return mu;
  }

  std::vector<std::vector<bool>> find_visited_states(const Vector& start) {
    const bool has_horizon = game().objective() == Objective::finite;
    std::vector<std::vector<bool>> is_visited{find_reachable_states(
        get_dynamics(0).get_pattern(), has_horizon ? 0 : game().gamma(), start)};
    for (size_t h = 0; h + 1 < game().steps(); ++h) {
      is_visited.emplace_back(start.size());
      const SparseMatrix<double>& P = get_dynamics(h).get_pattern();
      for (size_t s = 0; s < start.size() && !game().gamma().is_zero(); ++s) {
        if (is_visited[h][s])
          P.for_each_in_row(s, [&](Index t, double) { is_visited[h + 1][t] = true; });
      }
    }
    for (size_t s = 0; s < start.size() && !has_horizon && !game().is_discounted(); ++s) {
      if (get_recurrent_classes().is_recurrent[s] != game().setting().average)
        is_visited[0][s] = false;
    }
    return is_visited;
  }

  const PairProblem& problem_;
  PerPlayer<Values> policies_;
  DynamicsFactory<T> make_dynamics_;
  Tolerance tolerance_;
  std::unique_ptr<Dynamics<T>> dynamics_;
  size_t dynamics_step_ = 0;
  std::optional<RecurrentClasses> classes_;
  std::vector<Values> values_;
  Values gain_;
  Values value_guess_;
  std::vector<Values> occupancies_;
  std::vector<std::vector<bool>> is_visited_;
  Values occupancy_guess_;
};

}  // namespace nashcert::evaluation
