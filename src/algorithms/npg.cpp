#include "nashcert/algorithms/npg.hpp"

#include <algorithm>

#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Converts `x` to T. A Real is returned unchanged, so that ties between rationals remain exact.
template <class T>
T to_scalar_keeping_exact(const Real& x) {
  if constexpr (std::same_as<T, Real>) {
    return x;
  } else {
    return to_scalar<T>(x);
  }
}

}  // namespace

template <class T>
NaturalGradient<T>::NaturalGradient(const Mdp& mdp, const Vector& sigma, const Real& eta,
                                    const Real& tau, const Policy& start)
    : evaluator_(mdp, tau),
      q_coefficient_(to_scalar_keeping_exact<T>(-eta * mdp.effective_horizon())),
      logit_decay_(to_scalar_keeping_exact<T>(1 - eta * mdp.effective_horizon() * tau)) {
  const Policy initial_policy =
      start.empty()
          ? tabulate(mdp.state_count(),
                     [&](size_t s) { return make_uniform_distribution(mdp.action_count(s)); })
          : start;
  for (const Vector& row : initial_policy) {
    theta_.emplace_back(map_elements(compute_start_logits(row), to_scalar_keeping_exact<T>));
    f_.push_back(map_elements(row, to_scalar_keeping_exact<T>));
  }
  is_reachable_ = find_reachable_states(MarkovChain(mdp, initial_policy).P, mdp.gamma, sigma);
}

template <class T>
const std::vector<T>& NaturalGradient<T>::value() {
  if (!is_evaluated_) evaluator_.evaluate(f_);
  is_evaluated_ = true;
  return evaluator_.value();
}

template <class T>
void NaturalGradient<T>::step(size_t step_count) {
  constexpr size_t grain_size = std::same_as<T, double> ? 2048 : 32;
  for (size_t t = 0; t < step_count; ++t) {
    check_interrupt();
    value();
    parallel_for(f_.size(), grain_size, [&](size_t s) {
      if (!is_reachable_[s] || f_[s].size() == 1) return;
      theta_[s].update(q_coefficient_, evaluator_.mean_q_values()[s], logit_decay_);
      theta_[s].write_probabilities(f_[s]);
    });
    is_evaluated_ = false;
  }
}

template class NaturalGradient<Real>;

Policy run_natural_gradient(const Mdp& mdp, const Vector& sigma, const Real& eta, const Real& tau,
                            size_t step_count, Arithmetic arithmetic) {
  const auto run_steps = [&]<class T>(const T& /*scalar_tag*/, size_t update_count) {
    NaturalGradient<T> npg(mdp, sigma, eta, tau);
    npg.step(update_count);
    return npg.policy();
  };
  if (arithmetic == Arithmetic::rounded)
    return map_elements(run_steps(0.0, step_count), to_exact_distribution);
  // FixedBall cannot represent an exact tie, so Real is used if the first iterate is exact.
  const bool can_use_fixed_balls =
      tau.is_zero() && step_count > 4 && !mdp.gamma.is_zero() &&
      mdp.state_count() <= PolicyEvaluator<FixedBall>::max_dense_state_count;
  const bool may_tie = are_all_exact(mdp.r) && are_all_exact(mdp.P.values);
  if (!can_use_fixed_balls ||
      (may_tie && std::ranges::all_of(run_steps(Real(), 1), are_all_exact))) {
    return run_steps(Real(), step_count);
  }
  return run_with_fastest_ball_type([&](const auto& scalar_tag) {
    return map_elements(run_steps(scalar_tag, step_count), [](const auto& row) {
      return row.size() == 1 ? Vector{1} : map_elements(row, [](const auto& p) {
        return clip_to_nonnegative_range(to_real(p));
      });
    });
  });
}

}  // namespace nashcert
