#include "nashcert/proofs_checks/probe.hpp"

#include "nashcert/population/values.hpp"

namespace nashcert {

Exactness select_probe_exactness(const Game& game) {
  if (game.states() > 1'000) return Exactness::where_cheap;
  const GameData& data = game.data();
  long excess_bits = 0;
  for (size_t s = 0; s < game.states(); ++s) {
    Integer common_denominator = 1;
    for (size_t i = data.state_action_offsets[s]; i < data.state_action_offsets[s + 1]; ++i)
      common_denominator = lcm(common_denominator, data.exact().total_weight[i]);
    excess_bits += std::max(common_denominator.bit_count() - 32, 0L);
    if (excess_bits > 4096) return Exactness::where_cheap;
  }
  return Exactness::insisted;
}

const BestResponse& Opponent::response() const {
  return response_.get_or_compute(
      game_, [&](Exactness exactness) { return proved_best_response(game_, x, exactness); });
}

const Vector& Probe::value() const {
  return value_.get_or_compute(
      game_, [&](Exactness exactness) { return policy_value(mdp, f, exactness); });
}

const Table& Probe::advantage() const {
  return advantage_.get_or_compute(game_, [&](Exactness) { return mean_advantages(mdp, value()); });
}

const Vector& Probe::visitation() const {
  return visitation_.get_or_compute(game_, [&](Exactness exactness) {
    return nashcert::visitation(mdp, f, game_.sigma(), exactness);
  });
}

}  // namespace nashcert
