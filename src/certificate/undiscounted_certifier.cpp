#include "undiscounted_certifier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/fixed_policy.hpp"

namespace nashcert {
namespace {

constexpr std::array expansion_terms{&LaurentExpansion::gain, &LaurentExpansion::bias,
                                     &LaurentExpansion::second_bias};

int get_payoff_sign(Player player) { return player == Player::max ? 1 : -1; }

/// Returns the sign of `left` - `right` at state `s`, in lexicographic order of the coefficients.
int compare_expansions(const LaurentExpansion& left, const LaurentExpansion& right, size_t s) {
  for (const auto term : expansion_terms) {
    const Fraction& left_term = (left.*term)[s];
    const Fraction& right_term = (right.*term)[s];
    const int difference_sign = (left_term.numerator * right_term.denominator -
                                 right_term.numerator * left_term.denominator)
                                    .sign();
    if (difference_sign != 0) return difference_sign;
  }
  return 0;
}

}  // namespace

Integer compute_reward_ceiling(const Game& game) {
  Integer reward_ceiling = 1;
  for (const Fraction& r : game.data().exact().reward) {
    if (!r.numerator.is_zero())
      reward_ceiling =
          std::max(reward_ceiling, floor_quotient(abs(r.numerator), r.denominator) + 1);
  }
  return reward_ceiling;
}

UndiscountedCertifier::UndiscountedCertifier(const Game& game) : game_(game) {
  if (game.is_discounted() || game.setting().horizon) {
    throw std::logic_error(
        fmt::format("UndiscountedCertifier: game has the objective {}; expected total or average",
                    to_name(game.objective())));
  }
}

void UndiscountedCertifier::require_valid_bound(Player player, const IncumbentBound& bound,
                                                const char* bound_kind) const {
  if (const auto violation = verify(game_, player, bound.policy, bound.expansion)) {
    throw std::logic_error(
        fmt::format("the {} bound of the {} player is invalid at state {}: {}; expected a bound "
                    "that passes verify",
                    bound_kind, to_name(player), violation->state, violation->reason));
  }
}

void UndiscountedCertifier::update_bound(Player player, const std::vector<Fraction>& policy,
                                         const ExpansionSearch& propose_expansion) {
  const Game mdp = build_induced_mdp(game_, player, policy);
  std::optional<ProposedExpansion> proposal = propose_expansion(mdp);
  if (!proposal || (!proposal->is_exact && !certify_expansion(mdp, proposal->lower_bound))) return;
  IncumbentBound bound{policy, std::move(proposal->lower_bound)};
  for (const auto term : expansion_terms) {
    for (Fraction& x : bound.expansion.*term) x.numerator *= get_payoff_sign(player);
  }
  if (proposal->is_exact) require_valid_bound(player, bound, "exact");
  merge_bound(player, std::move(bound));
}

// By monotonicity, the pointwise tighter of two valid bounds is valid, for the policy that follows
// the tighter one at each state.
void UndiscountedCertifier::merge_bound(Player player, IncumbentBound bound) {
  IncumbentBound& incumbent = incumbents_[player];
  bool is_merged = false;
  for (size_t s = 0; s < game_.states() && !incumbent.policy.empty(); ++s) {
    if (compare_expansions(bound.expansion, incumbent.expansion, s) == get_payoff_sign(player))
      continue;
    is_merged = true;
    for (const auto term : expansion_terms)
      (bound.expansion.*term)[s] = (incumbent.expansion.*term)[s];
    std::ranges::copy(get_state_slice(game_, player, s, incumbent.policy),
                      get_state_slice(game_, player, s, bound.policy).begin());
  }
  if (is_merged) require_valid_bound(player, bound, "merged");
  incumbent = std::move(bound);
}

// The gain of any policy is bounded by the largest absolute reward.
auto UndiscountedCertifier::make_trivial_bound(Player player) const -> IncumbentBound {
  const std::vector<Fraction> zeros(game_.states());
  const Fraction gain{-get_payoff_sign(player) * compute_reward_ceiling(game_)};
  IncumbentBound bound{map_elements(flatten_table(make_uniform_policy(game_, player)),
                                    std::mem_fn(&Real::to_fraction)),
                       {std::vector(game_.states(), gain), zeros, zeros}};
  require_valid_bound(player, bound, "trivial");
  return bound;
}

Solution UndiscountedCertifier::make_solution(int digits) {
  SolutionData data;
  for (const Player player : both_players) {
    if (incumbents_[player].policy.empty()) incumbents_[player] = make_trivial_bound(player);
    data.probabilities[player] = incumbents_[player].policy;
    const LaurentExpansion& expansion = data.expansions[player] = incumbents_[player].expansion;
    (player == Player::max ? data.lower : data.upper) = tabulate(
        game_.states(), [&](size_t s) { return expansion.get_limit(s, game_.objective()); });
  }
  const Integer scale = Integer::power_of_ten(digits + 2);
  parallel_for(game_.states(), 1024, [&](size_t s) {
    if (data.is_exact(s)) return;
    if (Fraction& x = data.lower[s]; !x.is_infinite())
      x = {floor_quotient(x.numerator * scale, x.denominator), scale};
    if (Fraction& x = data.upper[s]; !x.is_infinite())
      x = {ceil_quotient(x.numerator * scale, x.denominator), scale};
  });
  return Solution(std::move(data));
}

}  // namespace nashcert
