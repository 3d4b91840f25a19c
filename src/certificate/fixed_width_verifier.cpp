#include "fixed_width_verifier.hpp"

#include <algorithm>
#include <cmath>

#include "bellman_residual.hpp"
#include "float_q.hpp"
#include "nashcert/support/float_environment.hpp"

// A scaled value or reward has magnitude at most 2^189, so with the offset of 2^190 each Q is
// positive and below 2^191. Transition weights sum to less than 2^128, and policy weights to less
// than 2^190, so every sum of products fits in its limbs, with one bit left for a residual's sign.
namespace nashcert {
namespace {

constexpr long max_magnitude_bits = 189;

/// Returns the shortest round-trip decimal of `p`, which must be below 2, in units of 10^-38.
/// Returns nullopt if that decimal has more than 38 decimal places.
std::optional<DoubleLimb> to_decimal_weight(double p) {
  static constexpr auto powers = [] {
    std::array<DoubleLimb, 39> table{1};
    for (size_t k = 1; k < table.size(); ++k) table[k] = 10 * table[k - 1];
    return table;
  }();
  const auto [digits, exponent] = to_shortest_digits(p);
  if (exponent < -38) return std::nullopt;
  const int power = exponent + 38;
  return digits * powers[static_cast<size_t>(power)];
}

/// Returns `sum` / `total_weight`, rounded down.
Limbs<3> compute_weighted_mean(const ProductAccumulator<2, 3>& sum, const Limbs<2>& total_weight) {
  const Limbs<5> numerator = sum.get_sum();
  Limbs<5> quotient{};
  Limbs<2> remainder{};
  mpn_tdiv_qr(quotient.data(), remainder.data(), 0, numerator.data(), 5, total_weight.data(),
              total_weight[1] == 0 ? 1 : 2);
  return {quotient[0], quotient[1], quotient[2]};
}

/// Returns sum_i p[i] get_payoff(i) - `scaled_v`, where `scaled_v` is v times the sum of `p`.
template <class GetPayoff>
double compute_scaled_residual(std::span<const Limbs<3>> p, const GetPayoff& get_payoff,
                               const Limbs<6>& scaled_v) {
  ProductAccumulator<3, 3> sum;
  for (size_t i = 0; i < p.size(); ++i) {
    if ((p[i][0] | p[i][1] | p[i][2]) != 0) sum.add_product(p[i], get_payoff(i));
  }
  return limbs_to_signed_double(subtract_limbs(sum.get_sum(), scaled_v));
}

/// Returns (numerator - `offset`) / `scale` for each numerator, accurate to six roundings.
std::vector<double> to_float_quotients(const std::vector<Limbs<3>>& numerators,
                                       const Limbs<3>& offset, const Integer& scale) {
  const double divisor = scale.to_double();
  return parallel_tabulate(numerators.size(), 8192, [&](size_t i) {
    return limbs_to_signed_double(subtract_limbs(numerators[i], offset)) / divisor;
  });
}

}  // namespace

template <class Visit>
void FixedWidthVerifier::for_each_active_pair(size_t s, const Visit& visit) const {
  const auto active_rows = get_state_slice(game_, Player::max, s, active_set_.max);
  const auto active_columns = get_state_slice(game_, Player::min, s, active_set_.min);
  for (size_t a = 0; a < active_rows.size(); ++a) {
    for (size_t b = 0; b < active_columns.size() && active_rows[a] != 0; ++b) {
      if (active_columns[b] != 0) visit(a, b, game_.state_action_index(s, a, b));
    }
  }
}

FixedWidthVerifier::FixedWidthVerifier(const Game& game, Integer value_scale, Integer policy_scale,
                                       PerPlayer<std::vector<char>> active_set,
                                       const FixedPolicy* fixed_policy)
    : game_(game),
      value_scale_(std::move(value_scale)),
      policy_scale_(std::move(policy_scale)),
      active_set_(std::move(active_set)),
      transition_offsets_(game.states() + 1),
      weight_offsets_(game.states() + 1) {
  if (std::min(value_scale_, policy_scale_) < 1 ||
      std::max(value_scale_, policy_scale_).bit_count() > max_magnitude_bits + 1 ||
      game.gamma().to_fraction().denominator.bit_count() > 128) {
    return;
  }
  if (fixed_policy != nullptr) set_fixed_policy(*fixed_policy);
  for (size_t s = 0; s < game.states(); ++s) {
    transition_offsets_[s + 1] = transition_offsets_[s];
    weight_offsets_[s + 1] = weight_offsets_[s];
    for_each_active_pair(s, [&](size_t, size_t, size_t entry_index) {
      ++transition_offsets_[s + 1];
      weight_offsets_[s + 1] += game.successor_count(entry_index);
    });
  }
  // NOLINTBEGIN(modernize-avoid-c-arrays)
  transitions_ = std::make_unique_for_overwrite<Transition[]>(transition_offsets_.back());
  successor_weights_ = std::make_unique_for_overwrite<Limbs<2>[]>(weight_offsets_.back());
  // NOLINTEND(modernize-avoid-c-arrays)
  std::atomic<bool> is_in_range = true;
  parallel_for(game.states(), get_state_grain_size(game), [&](size_t s) {
    Transition* transition = transitions_.get() + transition_offsets_[s];
    Limbs<2>* weights = successor_weights_.get() + weight_offsets_[s];
    for_each_active_pair(s, [&](size_t, size_t, size_t entry_index) {
      if (is_in_range && !convert_transition(entry_index, *transition++, weights))
        is_in_range = false;
      weights += game.successor_count(entry_index);
    });
  });
  is_representable_ = is_in_range;
}

// Each probability is rounded down, and the remainder is added to an action in the support.
void FixedWidthVerifier::set_fixed_policy(const FixedPolicy& fixed_policy) {
  const auto& [player, policy] = fixed_policy;
  fixed_player_ = player;
  fixed_weights_.resize(active_set_[player].size());
  parallel_for(game_.states(), 256, [&](size_t s) {
    const auto weights = get_state_slice(game_, player, s, fixed_weights_);
    const auto active_set = get_state_slice(game_, player, s, active_set_[player]);
    Limbs<3> remainder = to_limbs<3>(policy_scale_);
    for (size_t i = 0; i < weights.size(); ++i) {
      active_set[i] = policy[s][i].is_zero() ? 0 : 1;
      weights[i] = to_limbs<3>(policy[s][i].floor_scaled(policy_scale_));
      remainder = subtract_limbs(remainder, weights[i]);
    }
    Limbs<3>& support_weight =
        weights[static_cast<size_t>(std::ranges::find(active_set, 1) - active_set.begin())];
    support_weight = add_limbs(support_weight, remainder);
  });
}

bool FixedWidthVerifier::convert_transition(size_t entry_index, Transition& transition,
                                            Limbs<2>* weights) const {
  const GameData& data = game_.data();
  thread_local Integer scaled_reward;
  const auto convert_reward = [&](const Fraction& r) {
    scaled_reward.set_product(r.numerator, value_scale_);
    const bool is_negative = scaled_reward.floor_divide(r.denominator).sign() < 0;
    if (scaled_reward.bit_count() > max_magnitude_bits) return false;
    transition.reward = is_negative ? subtract_limbs({}, to_limbs<3>(scaled_reward *= -1))
                                    : to_limbs<3>(scaled_reward);
    return true;
  };
  if (data.is_from_floats) {
    const std::optional<DoubleLimb> termination_weight =
        to_decimal_weight(data.input_termination[entry_index]);
    if (!termination_weight) return false;
    DoubleLimb total = *termination_weight;
    for (const double p : data.input_row(entry_index)) {
      const std::optional<DoubleLimb> weight = to_decimal_weight(p);
      if (!weight) return false;
      *weights++ = split_double_limb(*weight);
      total += *weight;
    }
    transition.total_weight = split_double_limb(total);
    transition.termination_weight = split_double_limb(*termination_weight);
    return convert_reward(to_shortest_decimal(data.float_reward[entry_index]).value);
  }
  const ExactEntries& exact = data.exact();
  if (exact.total_weight[entry_index].bit_count() > 128) return false;
  transition.termination_weight = transition.total_weight =
      to_limbs<2>(exact.total_weight[entry_index]);
  for (size_t i = data.transition_offsets[entry_index];
       i < data.transition_offsets[entry_index + 1]; ++i) {
    *weights = to_limbs<2>(exact.weight[i]);
    if (data.can_terminate)
      transition.termination_weight = subtract_limbs(transition.termination_weight, *weights);
    ++weights;
  }
  if (!data.can_terminate) transition.termination_weight = {};
  return convert_reward(exact.reward[entry_index]);
}

// Termination has the value `value_offset`, so the offset passes through every weighted mean
// unchanged. Q is rounded down three times: in gamma v, in the mean over successors, and in the
// reward.
PerPlayer<std::vector<double>> FixedWidthVerifier::compute_residuals(
    const FixedWidthCandidate& candidate) const {
  const Fraction gamma = game_.gamma().to_fraction();
  const Limbs<2> gamma_numerator = to_limbs<2>(gamma.numerator);
  const Limbs<2> gamma_denominator = to_limbs<2>(gamma.denominator);
  const auto discounted_values = parallel_tabulate(game_.states(), 2048, [&](size_t s) {
    ProductAccumulator<2, 3> sum;
    sum.add_product(gamma_numerator, candidate.v[s]);
    sum.add_product(subtract_limbs(gamma_denominator, gamma_numerator), value_offset);
    return compute_weighted_mean(sum, gamma_denominator);
  });
  const Limbs<3> scale = to_limbs<3>(policy_scale_);
  const double divisor = policy_scale_.to_double();
  PerPlayer<std::vector<double>> residuals{std::vector<double>(active_set_.max.size()),
                                           std::vector<double>(active_set_.min.size())};
  parallel_for(game_.states(), 1 + get_state_grain_size(game_) / 4, [&](size_t s) {
    thread_local Matrix<Limbs<3>> thread_matrix;
    Matrix<Limbs<3>>& Q = thread_matrix;
    Q.reshape(game_.row_count(s), game_.column_count(s));
    const Transition* transition = transitions_.get() + transition_offsets_[s];
    const Limbs<2>* weight = successor_weights_.get() + weight_offsets_[s];
    for_each_active_pair(s, [&](size_t a, size_t b, size_t entry_index) {
      ProductAccumulator<2, 3> sum;
      sum.add_product(transition->termination_weight, value_offset);
      for (const Index t : game_.next_states(entry_index))
        sum.add_product(*weight++, discounted_values[t]);
      Q(a, b) = add_limbs(compute_weighted_mean(sum, transition->total_weight), transition->reward);
      ++transition;
    });
    ProductAccumulator<3, 3> product;
    product.add_product(scale, candidate.v[s]);
    const Limbs<6> scaled_v = product.get_sum();
    for (const Player player : both_players) {
      const Player opponent = get_opponent(player);
      const auto p = get_state_slice(game_, opponent, s, get_policy_weights(candidate, opponent));
      const auto active_set = get_state_slice(game_, player, s, active_set_[player]);
      const auto state_residuals = get_state_slice(game_, player, s, residuals[player]);
      for (size_t k = 0; k < state_residuals.size() && !is_fixed(player); ++k) {
        const auto get_payoff = [&](size_t i) { return player == Player::max ? Q(k, i) : Q(i, k); };
        if (active_set[k] != 0)
          state_residuals[k] = compute_scaled_residual(p, get_payoff, scaled_v) / divisor;
      }
    }
  });
  return residuals;
}

bool FixedWidthVerifier::is_well_formed(const FixedWidthCandidate& candidate) const {
  const auto is_in_range = [](const Limbs<3>& v) { return v[2] >> 61U == 1 || v[2] >> 61U == 2; };
  if (candidate.v.size() != game_.states() || !std::ranges::all_of(candidate.v, is_in_range))
    return false;
  const Limbs<3> scale = to_limbs<3>(policy_scale_);
  for (const Player player : both_players) {
    const std::vector<Limbs<3>>& weights = get_policy_weights(candidate, player);
    if (weights.size() != active_set_[player].size()) return false;
    for (size_t s = 0, k = 0; s < game_.states(); ++s) {
      Limbs<3> remainder = scale;
      for (const Limbs<3>& p : get_state_slice(game_, player, s, weights)) {
        const bool is_active = active_set_[player][k++] != 0;
        if ((p[0] | p[1] | p[2]) == 0) continue;
        if (!is_active || mpn_sub_n(remainder.data(), remainder.data(), p.data(), 3) != 0)
          return false;
      }
      if (remainder != Limbs<3>{}) return false;
    }
  }
  return true;
}

// An action's gain is (Q y)_a - v for the max player and v - (x'Q)_b for the min player. The result
// bounds the maximum gain, or against a fixed policy the absolute value of each state's maximum
// gain. It adds 3 units for the error of compute_residuals. Rounding a fixed policy on n actions
// changes it by less than `policy_error` = 2 n / policy_scale in the l1 norm.
std::optional<double> FixedWidthVerifier::bound_residual(
    const FixedWidthCandidate& candidate) const {
  const std::vector<double> v = to_float_quotients(candidate.v, value_offset, value_scale_);
  const PerPlayer<std::vector<double>> float_residuals = compute_action_residuals(
      game_, v,
      {to_float_quotients(get_policy_weights(candidate, Player::max), {}, policy_scale_),
       to_float_quotients(get_policy_weights(candidate, Player::min), {}, policy_scale_)});
  const double rounding_error = bound_action_residual_error(game_, v);
  const PerPlayer<std::vector<double>> precise_residuals = compute_residuals(candidate);
  double max_gain = 0;
  for (const Player player : both_players) {
    const double sign = player == Player::max ? 1 : -1;
    for (size_t s = 0, k = 0; s < game_.states() && !is_fixed(player); ++s) {
      double gain = -std::numeric_limits<double>::infinity();
      for (const char is_active : get_state_slice(game_, player, s, active_set_[player])) {
        if (is_active != 0) gain = std::max(gain, sign * precise_residuals[player][k]);
        if (is_active == 0 && !(sign * float_residuals[player][k] < -rounding_error))
          return std::nullopt;
        ++k;
      }
      max_gain = std::max(max_gain, fixed_player_ ? std::abs(gain) : gain);
    }
  }
  if (!fixed_player_) return max_gain + 3;
  const double policy_error =
      2 * static_cast<double>(game_.most_actions(*fixed_player_)) / policy_scale_.to_double();
  return max_gain + 3 + policy_error * compute_magnitude_bound(game_, v) * value_scale_.to_double();
}

std::optional<Solution> certify(const FixedWidthVerifier& verifier,
                                const FixedWidthCandidate& candidate, int digits) {
  const DefaultFloatScope float_scope;
  if (!verifier.is_representable() || !verifier.is_well_formed(candidate)) return std::nullopt;
  const std::optional<double> residual = verifier.bound_residual(candidate);
  if (!residual || !std::isfinite(*residual)) return std::nullopt;
  const std::optional<Integer> radius =
      compute_error_radius(verifier.game_, Integer::from_scaled_double(*residual * 1.01) + 1,
                           verifier.value_scale_, digits);
  if (!radius) return std::nullopt;
  const auto to_integers = [](const std::vector<Limbs<3>>& numbers) {
    return parallel_tabulate(numbers.size(), 4096,
                             [&](size_t i) { return limbs_to_integer(numbers[i]); });
  };
  Candidate integer_candidate{
      verifier.value_scale_, verifier.policy_scale_, to_integers(candidate.v), {}};
  const Integer offset = limbs_to_integer(FixedWidthVerifier::value_offset);
  for (Integer& v : integer_candidate.v) v -= offset;
  for (const Player player : both_players) {
    if (!verifier.is_fixed(player))
      integer_candidate.weights[player] = to_integers(candidate.weights[player]);
  }
  return Solution(make_solution_data(std::move(integer_candidate), *radius));
}

}  // namespace nashcert
