#include "nashcert/certificate/solution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/precision.hpp"

namespace nashcert {

Fraction LaurentExpansion::get_limit(size_t s, Objective objective) const {
  if (objective == Objective::average) return gain[s];
  return gain[s].numerator.is_zero() ? bias[s] : Fraction{gain[s].numerator.sign(), 0};
}

SolutionData SolutionData::at_step(size_t step) const {
  return step == 0 ? SolutionData{lower, upper, probabilities, expansions} : make_later_step(step);
}

SolutionData SolutionData::from_steps(std::vector<SolutionData> steps) {
  SolutionData data = steps.at(0);
  data.step_count = steps.size();
  const auto shared_steps = std::make_shared<std::vector<SolutionData>>(std::move(steps));
  data.make_later_step = [shared_steps](size_t step) { return shared_steps->at(step); };
  return data;
}

bool SolutionData::is_exact(size_t s) const {
  const Fraction& lower_bound = lower[s];
  const Fraction& upper_bound = upper[s];
  return lower_bound.numerator.sign() == upper_bound.numerator.sign() &&
         lower_bound.numerator * upper_bound.denominator ==
             upper_bound.numerator * lower_bound.denominator;
}

Vector SolutionData::value() const {
  return parallel_tabulate(lower.size(), 256, [&](size_t s) {
    if (lower[s].is_infinite() || upper[s].is_infinite()) {
      if (is_exact(s)) return to_extended_real(lower[s]);
      throw LimitError(
          fmt::format("the value of state {} has the bounds [{}, {}], so it may be finite or "
                      "infinite; expected "
                      "finite or equal bounds. {}",
                      s, to_extended_real(lower[s]).estimate(),
                      to_extended_real(upper[s]).estimate(), shortfall));
    }
    const PrecisionScope scope(std::max(working_bits(), lower[s].numerator.bit_count() + 64));
    return Real::hull(Real(lower[s]), Real(upper[s]));
  });
}

Policy SolutionData::policy(const Game& game, Player player) const {
  return parallel_tabulate(game.states(), 256, [&](size_t s) {
    return map_elements(get_state_slice(game, player, s, probabilities[player]),
                        [](const Fraction& p) { return Real(p); });
  });
}

void SolutionData::set_policy(const Game& game, Player player, size_t s,
                              const Vector& distribution) {
  std::ranges::transform(distribution,
                         get_state_slice(game, player, s, probabilities[player]).begin(),
                         &Real::to_fraction);
}

}  // namespace nashcert
