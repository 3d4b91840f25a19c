#include "nashcert/population/nearly_periodic.hpp"

namespace nashcert {

Real NearlyPeriodicSequence::at(size_t j) const {
  if (j < terms.size()) return terms[j];
  const size_t period = terms.size() - period_start;
  return terms[period_start + (j - period_start) % period].with_error(
      period_error * ((j - period_start) / period));
}

NearlyPeriodicSequence NearlyPeriodicSequence::compute_discounted_sums(const Real& gamma,
                                                                       Exactness exactness) const {
  const Real effective_horizon = 1 / (1 - gamma);
  const auto prepend_term = [&](size_t j, const Real& tail_sum) {
    const Real extended_sum = terms[j] + gamma * tail_sum;
    return exactness == Exactness::insisted ? extended_sum : extended_sum.to_compact();
  };
  Real period_sum;
  for (size_t j = terms.size(); j-- > period_start;) period_sum = prepend_term(j, period_sum);
  // Term m after the stored terms differs from a stored term by at most
  // (m / period + 1) period_error <= (m + 1) period_error.
  Real tail_sum = (period_sum / (1 - pow(gamma, terms.size() - period_start)))
                      .with_error(period_error * effective_horizon * effective_horizon);
  NearlyPeriodicSequence sums{Vector(terms.size()), period_start, period_error * effective_horizon};
  for (size_t j = terms.size(); j-- > 0;) tail_sum = sums.terms[j] = prepend_term(j, tail_sum);
  return sums;
}

}  // namespace nashcert
