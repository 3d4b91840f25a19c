#pragma once

#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/setting.hpp"

/// Helper functions for the claims about entropy regularisation.
namespace nashcert {

/// Returns the cached regularised best response to `x`: the value V*_tau and the policy f_tau.
inline const BestResponse& get_soft_best_response(Experiment& experiment, const Opponent& x) {
  return experiment.cached(x.label, [&] {
    BestResponse response = soft_best_response(x.mdp, parameters_of(experiment).tau);
    require_digits(response.value, experiment.digits());
    return response;
  });
}

/// Returns eta = (1 - gamma) / tau, the step size at which a regularised natural gradient step
/// equals one step of soft policy iteration.
inline Real get_soft_step_size(const Experiment& experiment) {
  return (1 - experiment.game().gamma()) / parameters_of(experiment).tau;
}

}  // namespace nashcert
