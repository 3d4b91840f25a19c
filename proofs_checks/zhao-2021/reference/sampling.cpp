#include "sampling.hpp"

#include <fmt/format.h>

#include "nashcert/support/monitor.hpp"

namespace nashcert::reference {

size_t SamplingOracle::invert_cdf(const Vector& p) {
  check_interrupt();
  const Real u = Real::from_double(random_.draw_uniform());
  Real cumulative_probability;
  for (size_t i = 0; i + 1 < p.size(); ++i) {
    cumulative_probability += p[i];
    const Truth is_selected = is_less(u, cumulative_probability);
    if (is_selected == Truth::unknown) {
      throw TooWide(
          fmt::format("cannot decide whether the uniform sample {} is below the cumulative "
                      "probability of outcome {} at {} bits of working precision",
                      u.estimate(), i, working_bits()));
    }
    if (is_selected == Truth::yes) return i;
  }
  return p.size() - 1;
}

std::pair<Real, size_t> SamplingOracle::sample_transition(const StateAction& state_action) {
  const size_t state_action_index =
      game_.state_action_index(state_action.s, state_action.a, state_action.b);
  Vector P;
  game_.for_each_successor(state_action_index,
                           [&](Index, const Real& probability) { P.push_back(probability); });
  return {game_.reward(state_action_index), game_.next_states(state_action_index)[sample_index(P)]};
}

StateAction SamplingOracle::sample_visitation(StateAction state_action, const Policy& x,
                                              const Policy& f) {
  while (invert_cdf({game_.gamma(), 1 - game_.gamma()}) == 0) {
    state_action = sample_actions(sample_transition(state_action).second, x, f);
  }
  return state_action;
}

Real SamplingOracle::estimate_q_value(const StateAction& state_action, const Policy& x,
                                      const Policy& f) {
  return game_.effective_horizon() * sample_transition(sample_visitation(state_action, x, f)).first;
}

OnlineConstants compute_online_constants(const Game& game, const Parameters& parameters) {
  return {game, {{game, Player::max}, {game, Player::min}}, parameters};
}

std::uint64_t require_finite_count(const Samples& sample_count, std::string_view parameter_name) {
  if (sample_count) return *sample_count;
  throw InputError(
      fmt::format("{} is inf; the reference algorithms need a finite count", parameter_name));
}

Vector take_sgd_step(const Vector& w, const Vector& psi, const Vector& g, const Real& alpha,
                     const Real& W) {
  if (W.is_zero()) return Vector(w.size());
  const Vector unprojected_w = w - 2 * alpha * (dot(w, psi) * psi - g);
  return W / max(W, l2_norm(unprojected_w)) * unprojected_w;
}

}  // namespace nashcert::reference
