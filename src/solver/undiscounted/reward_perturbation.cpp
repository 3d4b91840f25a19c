#include "reward_perturbation.hpp"

#include <algorithm>
#include <cmath>

#include "certificate/float_q.hpp"
#include "mdp_graph.hpp"
#include "nashcert/linalg/scc_decomposition.hpp"
#include "nashcert/number/precision.hpp"
#include "vanishing_discount.hpp"

namespace nashcert {
namespace {

using Flags = std::vector<char>;
using OptionalReward = std::optional<Fraction>;

OptionalReward get_empty_stopping_reward(Index /*class_index*/) { return std::nullopt; }

/// Returns a flag for each state of `mdp`, which is set where predicate(s) holds.
Flags mark_states(const Game& mdp, const auto& predicate) {
  return tabulate(mdp.states(), [&](size_t s) -> char { return predicate(s) ? 1 : 0; });
}

const Fraction& get_exact_reward(const Game& mdp, size_t action_index) {
  return mdp.data().exact().reward[action_index];
}

bool has_zero_reward(const Game& mdp, size_t action_index) {
  return get_exact_reward(mdp, action_index).numerator.is_zero();
}

StatePartition compute_zero_reward_mecs(const Game& mdp) {
  return compute_mecs(mdp, [&](size_t action_index) { return has_zero_reward(mdp, action_index); });
}

std::vector<double> project_to_classes(const StatePartition& partition,
                                       const std::vector<double>& state_values) {
  std::vector<double> class_values(state_values.empty() ? 0 : partition.class_count);
  for (size_t s = 0; s < state_values.size(); ++s) {
    if (partition.has_class(s)) class_values[partition.class_of[s]] = state_values[s];
  }
  return class_values;
}

void lift_to_states(const StatePartition& partition, const std::vector<Fraction>& class_values,
                    std::vector<Fraction>& state_values) {
  state_values.resize(partition.class_of.size());
  for (size_t s = 0; s < state_values.size(); ++s) {
    if (partition.has_class(s)) state_values[s] = class_values[partition.class_of[s]];
  }
}

/// Returns r - 1 / scale, or nullopt if `r` is nullopt.
OptionalReward perturb_reward(const OptionalReward& r, const Integer& scale) {
  if (!r) return r;
  return Fraction{r->numerator * scale - r->denominator, r->denominator * scale};
}

/// Returns values by class with r + Pv > v for each action of the quotient MDP, by subtracting
/// 10^-epsilon_exponent from each reward. `value_magnitude` must approximately bound the values, so
/// that the effect of the discount stays below that of the perturbation.
std::vector<Fraction> solve_perturbed_quotient(const Game& mdp, const StatePartition& partition,
                                               int epsilon_exponent, double value_magnitude,
                                               const std::vector<double>& initial_values,
                                               const auto& get_reward,
                                               const auto& get_stopping_reward,
                                               SolverContext& context) {
  const Integer scale = Integer::power_of_ten(epsilon_exponent);
  const Game perturbed_mdp = build_quotient_mdp(
      mdp, partition,
      [&](size_t s, size_t action_index) {
        return perturb_reward(get_reward(s, action_index), scale);
      },
      [&](Index class_index) { return perturb_reward(get_stopping_reward(class_index), scale); });
  const int extra_digits =
      static_cast<int>(std::ceil(std::log10(std::clamp(4 * value_magnitude, 4.0, 1e300))));
  const Candidate candidate =
      solve_game_at_vanishing_discount(perturbed_mdp, epsilon_exponent + extra_digits, 0, context,
                                       project_to_classes(partition, initial_values));
  return map_elements(candidate.v,
                      [&](const Integer& v) { return Fraction{v, candidate.value_scale}; });
}

/// Returns the pair (get_reward, get_stopping_reward) for build_quotient_mdp(), in which a stopping
/// action with reward 0 replaces the internal zero-reward actions of each class.
auto replace_loops_by_stopping(const Game& mdp, const StatePartition& partition) {
  const auto is_loop = [&](size_t s, size_t action_index) {
    return has_zero_reward(mdp, action_index) && partition.is_internal_action(mdp, s, action_index);
  };
  Flags has_loop(partition.class_count);
  for_each_action(mdp, [&](Index s, size_t action_index) {
    if (is_loop(s, action_index)) has_loop[partition.class_of[s]] = 1;
  });
  return std::pair(
      [&mdp, is_loop](size_t s, size_t action_index) {
        return is_loop(s, action_index) ? OptionalReward() : get_exact_reward(mdp, action_index);
      },
      [has_loop = std::move(has_loop)](Index class_index) {
        return has_loop[class_index] != 0 ? Fraction() : OptionalReward();
      });
}

/// Merges the states that zero-reward actions connect and whose values are non-positive and equal
/// within `tolerance`. A policy can stay in such a class long enough to accumulate any
/// perturbation, even if it leaves with probability 1.
StatePartition compute_value_classes(const Game& mdp, const Candidate& candidate,
                                     const Integer& tolerance) {
  std::vector<std::vector<Index>> neighbours(mdp.states());
  for_each_action(mdp, [&](Index s, size_t action_index) {
    const auto has_equal_value = [&](Index t) {
      return abs(candidate.v[t] - candidate.v[s]) <= tolerance;
    };
    if (candidate.v[s] > tolerance || !has_zero_reward(mdp, action_index) ||
        !std::ranges::all_of(mdp.next_states(action_index), has_equal_value) ||
        mdp.can_terminate(action_index)) {
      return;
    }
    for (const Index t : mdp.next_states(action_index)) {
      neighbours[s].push_back(t);
      neighbours[t].push_back(s);
    }
  });
  const SccDecomposition components(mdp.states(),
                                    [&](Index s) { return std::span(neighbours[s]); });
  return {components.component_index, static_cast<Index>(components.component_count())};
}

/// Returns approximate lower bounds on the total rewards of `mdp`, all of which must be finite.
/// They are the bias term v of the Laurent expansion.
std::vector<Fraction> compute_strict_totals(const Game& mdp, const PrecisionSchedule& schedule,
                                            const std::vector<double>& initial_values,
                                            SolverContext& context) {
  const Candidate candidate = solve_game_at_vanishing_discount(
      mdp, schedule.discount_exponent, schedule.solver_digits, context, initial_values);
  const std::vector<double> float_values = to_float_values(candidate);
  double value_magnitude = 1;
  for (const double v : float_values) value_magnitude = std::max(value_magnitude, std::abs(v));
  const StatePartition value_classes =
      compute_value_classes(mdp, candidate,
                            (Real::from_double(std::min(value_magnitude, 1e300)) *
                             negative_power_of_ten(schedule.discount_exponent - 1))
                                .ceil_scaled(candidate.value_scale));

  // An action whose Q-value exceeds the state's value by more than 1e-4 value_magnitude already
  // satisfies its inequality strictly. Omitting these actions splits the graph into smaller SCCs.
  Flags is_suboptimal(mdp.data().state_action_count());
  Matrix<double> Q;
  for (size_t s = 0; s < mdp.states(); ++s) {
    compute_float_q_matrix(mdp, s, 1, float_values, Q);
    for (size_t b = 0; b < Q.column_count(); ++b)
      is_suboptimal[mdp.state_action_index(s, 0, b)] =
          Q(0, b) - float_values[s] > 1e-4 * value_magnitude ? 1 : 0;
  }
  const auto class_rewards = replace_loops_by_stopping(mdp, value_classes);
  const Game quotient_mdp = build_quotient_mdp(
      mdp, value_classes,
      [&](size_t s, size_t action_index) {
        return is_suboptimal[action_index] != 0 ? OptionalReward()
                                                : class_rewards.first(s, action_index);
      },
      class_rewards.second);

  const StatePartition zero_reward_mecs =
      compute_zero_reward_mecs(quotient_mdp).add_singletons(Flags(quotient_mdp.states(), 1));
  const auto [get_reward, get_stopping_reward] =
      replace_loops_by_stopping(quotient_mdp, zero_reward_mecs);
  // The perturbation lowers a value by epsilon times the expected number of steps. If some states
  // were merged and the min player has a choice of actions, that player can delay termination
  // (can_delay_termination). A transition between value classes changes the value by more than
  // 10^-discount_exponent, which limits the delay to the order of 10^discount_exponent steps, so
  // epsilon = 10^-(discount_exponent + digits + 3) costs about 10^-(digits + 3). Otherwise epsilon
  // is 10^-(discount_exponent + 3).
  const bool can_delay_termination =
      value_classes.class_count < mdp.states() && mdp.most_actions(Player::min) > 1;
  const int epsilon_exponent =
      schedule.discount_exponent + (can_delay_termination ? schedule.digits : 0) + 3;
  std::vector<Fraction> class_values;
  std::vector<Fraction> state_values;
  lift_to_states(
      zero_reward_mecs,
      solve_perturbed_quotient(quotient_mdp, zero_reward_mecs, epsilon_exponent, value_magnitude,
                               project_to_classes(value_classes, float_values), get_reward,
                               get_stopping_reward, context),
      class_values);
  lift_to_states(value_classes, class_values, state_values);
  return state_values;
}

/// Computes the gain g and the bias v: first a gain for each MEC, then the gains of the states with
/// infinite totals, and then the finite totals.
class StrictExpansionBuilder {
 public:
  StrictExpansionBuilder(const Game& mdp, const PrecisionSchedule& schedule, SolverContext& context)
      : mdp_(mdp),
        schedule_(schedule),
        context_(context),
        mecs_(compute_mecs(mdp, [](size_t) { return true; })),
        mec_gains_(mecs_.class_count),
        expansion_{std::vector<Fraction>(mdp.states()), std::vector<Fraction>(mdp.states()),
                   std::vector<Fraction>(mdp.states())} {}

  /// Marks the states that cannot reach a MEC with negative gain, and that can almost surely
  /// terminate or reach a zero-reward MEC.
  Flags find_finite_states() {
    Flags has_negative_reward(mecs_.class_count);
    for_each_action(mdp_, [&](Index s, size_t action_index) {
      if (get_exact_reward(mdp_, action_index).numerator < 0 &&
          mecs_.is_internal_action(mdp_, s, action_index))
        has_negative_reward[mecs_.class_of[s]] = 1;
    });
    compute_mec_gains([&](size_t s) { return has_negative_reward[mecs_.class_of[s]] != 0; });
    const Real gain_threshold = -negative_power_of_ten(schedule_.discount_exponent - 3);
    const Flags reaches_negative_mec = find_backward_reachable_states(
        mdp_, mark_states(mdp_, [&](size_t s) {
          return mecs_.has_class(s) && surely_less(get_mec_gain(s), gain_threshold);
        }));
    const StatePartition zero_reward_mecs = compute_zero_reward_mecs(mdp_);
    return find_almost_sure_states(
        mdp_, mark_states(mdp_, [&](size_t s) { return reaches_negative_mec[s] == 0; }),
        mark_states(mdp_, [&](size_t s) { return zero_reward_mecs.has_class(s); }));
  }

  LaurentExpansion build_expansion(const Flags& is_finite,
                                   const std::vector<double>& initial_values) && {
    if (const StatePartition infinite_classes = partition_infinite_states(is_finite);
        infinite_classes.class_count > 0) {
      compute_mec_gains(
          [&](size_t s) { return is_finite[s] == 0 && !mec_gains_[mecs_.class_of[s]]; });
      compute_state_gains(infinite_classes);
    }
    const StatePartition finite_states = StatePartition::from_singletons(is_finite);
    if (finite_states.class_count == 0) return std::move(expansion_);
    const auto get_reward = [&](size_t, size_t action_index) {
      const bool stays_finite = std::ranges::all_of(mdp_.next_states(action_index),
                                                    [&](Index t) { return is_finite[t] != 0; });
      return stays_finite ? get_exact_reward(mdp_, action_index) : OptionalReward();
    };
    lift_to_states(
        finite_states,
        compute_strict_totals(
            build_quotient_mdp(mdp_, finite_states, get_reward, get_empty_stopping_reward),
            schedule_, project_to_classes(finite_states, initial_values), context_),
        expansion_.bias);
    return std::move(expansion_);
  }

 private:
  Real get_mec_gain(size_t s) const { return mec_gains_[mecs_.class_of[s]].value_or(0); }

  /// Bounds the gain of each selected MEC from below by min (r + Pv - v). That holds for any v, and
  /// is nearly tight for the discounted values.
  void compute_mec_gains(const auto& is_selected) {
    const StatePartition selected_states = StatePartition::from_singletons(
        mark_states(mdp_, [&](size_t s) { return mecs_.has_class(s) && is_selected(s); }));
    if (selected_states.class_count == 0) return;
    const auto get_reward = [&](size_t s, size_t action_index) {
      return mecs_.is_internal_action(mdp_, s, action_index) ? get_exact_reward(mdp_, action_index)
                                                             : OptionalReward();
    };
    const Game restricted_mdp =
        build_quotient_mdp(mdp_, selected_states, get_reward, get_empty_stopping_reward);
    const Candidate candidate =
        solve_game_at_vanishing_discount(restricted_mdp, schedule_.discount_exponent, 1, context_);
    std::vector<const Integer*> reference_values(mecs_.class_count);
    Integer scaled_q;
    for (size_t s = 0; s < mdp_.states(); ++s) {
      if (!selected_states.has_class(s)) continue;
      const Index restricted_index = selected_states.class_of[s];
      const Index mec_index = mecs_.class_of[s];
      if (reference_values[mec_index] == nullptr)
        reference_values[mec_index] = &candidate.v[restricted_index];
      expansion_.bias[s] = {candidate.v[restricted_index] - *reference_values[mec_index],
                            candidate.value_scale};
      for (size_t b = 0; b < restricted_mdp.column_count(restricted_index); ++b) {
        compute_scaled_q(restricted_mdp.data(),
                         restricted_mdp.state_action_index(restricted_index, 0, b), {1, 1},
                         candidate, scaled_q);
        const Real gain = ratio(scaled_q - candidate.v[restricted_index], candidate.value_scale);
        mec_gains_[mec_index] = min(mec_gains_[mec_index].value_or(gain), gain);
      }
    }
  }

  /// Partitions the states with infinite totals into MECs and singletons.
  StatePartition partition_infinite_states(const Flags& is_finite) const {
    StatePartition partition{std::vector<Index>(mdp_.states(), StatePartition::no_class)};
    std::vector<Index> class_by_mec(mecs_.class_count, StatePartition::no_class);
    for (size_t s = 0; s < mdp_.states(); ++s) {
      if (is_finite[s] != 0 || !mecs_.has_class(s)) continue;
      Index& class_index = class_by_mec[mecs_.class_of[s]];
      if (class_index == StatePartition::no_class) class_index = partition.class_count++;
      partition.class_of[s] = class_index;
    }
    return partition.add_singletons(mark_states(mdp_, [&](size_t s) { return is_finite[s] == 0; }));
  }

  /// Computes the gains as the total rewards of the quotient MDP whose only reward, for stopping in
  /// a MEC, is the gain of that MEC.
  void compute_state_gains(const StatePartition& partition) {
    std::vector<OptionalReward> stopping_rewards(partition.class_count);
    for (size_t s = 0; s < mdp_.states(); ++s) {
      if (partition.has_class(s) && mecs_.has_class(s))
        stopping_rewards[partition.class_of[s]] = get_mec_gain(s).to_fraction();
    }
    const auto get_reward = [&](size_t s, size_t action_index) {
      return mecs_.is_internal_action(mdp_, s, action_index) ? OptionalReward() : Fraction();
    };
    lift_to_states(
        partition,
        solve_perturbed_quotient(
            mdp_, partition, schedule_.discount_exponent + 3, mdp_.data().max_abs_reward, {},
            get_reward, [&](Index class_index) { return stopping_rewards[class_index]; }, context_),
        expansion_.gain);
  }

  const Game& mdp_;
  PrecisionSchedule schedule_;
  SolverContext& context_;
  StatePartition mecs_;
  std::vector<std::optional<Real>> mec_gains_;
  LaurentExpansion expansion_;
};

/// Returns true if only actions that can terminate have nonzero rewards. Every total reward is then
/// finite.
bool is_recursive_mdp(const Game& mdp) {
  for (size_t action_index = 0; action_index < mdp.data().state_action_count(); ++action_index) {
    if (!has_zero_reward(mdp, action_index) && !mdp.can_terminate(action_index)) return false;
  }
  return true;
}

}  // namespace

LaurentExpansion compute_strict_expansion(const Game& mdp, Objective objective,
                                          const PrecisionSchedule& schedule,
                                          const std::vector<double>& initial_values,
                                          SolverContext& context) {
  const std::vector<Fraction> zeros(mdp.states());
  if (objective == Objective::total && is_recursive_mdp(mdp))
    return {zeros, compute_strict_totals(mdp, schedule, initial_values, context), zeros};
  StrictExpansionBuilder builder(mdp, schedule, context);
  const Flags is_finite =
      objective == Objective::total ? builder.find_finite_states() : Flags(mdp.states());
  return std::move(builder).build_expansion(is_finite, initial_values);
}

}  // namespace nashcert
