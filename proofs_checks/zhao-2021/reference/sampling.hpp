#pragma once

// The sampling oracle, step sizes and projected SGD step of the reference Algorithms 3 and 4.

#include "nashcert/zhao/online_constants.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert::reference {

/// A state and both players' actions.
struct StateAction {
  size_t s;
  size_t a;
  size_t b;
};

/// The episodic sampling oracle of Assumption 3. A draw throws TooWide if the enclosures of the
/// probabilities do not determine its outcome.
class SamplingOracle {
 public:
  SamplingOracle(const Game& game, Random& random) : game_(game), random_(random) {}

  /// Draws s ~ sigma.
  size_t sample_initial_state() { return invert_cdf(game_.sigma()); }
  /// Draws an index from the distribution `p`. The generator is not advanced if `p` has one entry.
  size_t sample_index(const Vector& p) { return p.size() == 1 ? 0 : invert_cdf(p); }
  /// Draws a ~ x(. | s) and b ~ f(. | s).
  StateAction sample_actions(size_t s, const Policy& x, const Policy& f) {
    return {s, sample_index(x[s]), sample_index(f[s])};
  }
  /// Returns r(s, a, b), and draws s' ~ P(. | s, a, b).
  std::pair<Real, size_t> sample_transition(const StateAction& state_action);
  /// Samples the discounted visitation from `state_action`: before each transition, the rollout
  /// stops with probability 1 - gamma.
  StateAction sample_visitation(StateAction state_action, const Policy& x, const Policy& f);
  /// Returns Qhat(s, a, b) = L r, where r is the reward at the result of sample_visitation.
  Real estimate_q_value(const StateAction& state_action, const Policy& x, const Policy& f);

 private:
  size_t invert_cdf(const Vector& p);

  const Game& game_;
  Random& random_;
};

/// Returns the constants and step sizes of Theorem 3.
OnlineConstants compute_online_constants(const Game& game, const Parameters& parameters);

/// Returns `*sample_count`. Throws InputError with `parameter_name` if the count is infinite.
std::uint64_t require_finite_count(const Samples& sample_count, std::string_view parameter_name);

/// Returns w_{n+1} = Proj_W[w_n - 2 alpha ((w_n . psi) psi - g_n)], for the ball of radius W.
Vector take_sgd_step(const Vector& w, const Vector& psi, const Vector& g, const Real& alpha,
                     const Real& W);

}  // namespace nashcert::reference
