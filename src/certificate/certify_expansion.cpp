// Checks the Laurent expansion inequalities of verify.cpp in integers over a common denominator.

#include <algorithm>
#include <array>

#include "nashcert/certificate/certify.hpp"

namespace nashcert {

bool certify_expansion(const Game& mdp, const LaurentExpansion& lower_bound) {
  const GameData& data = mdp.data();
  const std::array terms{&lower_bound.gain, &lower_bound.bias, &lower_bound.second_bias};
  Integer scale = 1;
  for (const std::vector<Fraction>* term : terms) {
    if (term->size() != mdp.states()) return false;
    for (const Fraction& x : *term) {
      if (x.denominator < 1) return false;
      if (!x.numerator.is_zero()) scale = lcm(scale, x.denominator);
    }
  }
  const auto to_scaled_integers = [&](const std::vector<Fraction>& term) {
    return parallel_tabulate(term.size(), 4096, [&](size_t s) {
      return term[s].numerator * floor_quotient(scale, term[s].denominator);
    });
  };
  const std::vector<Integer> g = to_scaled_integers(lower_bound.gain);
  const std::vector<Integer> v = to_scaled_integers(lower_bound.bias);
  const std::vector<Integer> u = to_scaled_integers(lower_bound.second_bias);
  // Tests that the first nonzero one of Pg - g, r + Pv - Pg - v and Pu - Pv - u is positive, if
  // any. Each is multiplied by `scale` and `total_weight`, and the second also by `r.denominator`.
  const auto is_inequality_satisfied = [&](size_t s, size_t entry_index) {
    const auto apply_transitions = [&](const std::vector<Integer>& y) {
      Integer sum;
      for (size_t i = data.transition_offsets[entry_index];
           i < data.transition_offsets[entry_index + 1]; ++i)
        sum.add_product(data.exact().weight[i], y[data.next_state[i]]);
      return sum;
    };
    const Integer& total_weight = data.exact().total_weight[entry_index];
    const Fraction& r = data.exact().reward[entry_index];
    const Integer Pg = apply_transitions(g);
    if (const Integer first_coefficient = Pg - total_weight * g[s]; first_coefficient != 0)
      return first_coefficient > 0;
    const Integer Pv = apply_transitions(v);
    const Integer second_coefficient =
        r.numerator * scale * total_weight + r.denominator * (Pv - Pg - total_weight * v[s]);
    return second_coefficient != 0 ? second_coefficient > 0
                                   : apply_transitions(u) - Pv - total_weight * u[s] >= 0;
  };
  const auto is_state_valid = parallel_tabulate(mdp.states(), 256, [&](size_t s) -> char {
    for (size_t entry_index = data.state_action_offsets[s];
         entry_index < data.state_action_offsets[s + 1]; ++entry_index) {
      if (!is_inequality_satisfied(s, entry_index)) return 0;
    }
    return 1;
  });
  return !std::ranges::contains(is_state_valid, 0);
}

}  // namespace nashcert
