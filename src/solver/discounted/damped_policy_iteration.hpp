#pragma once

#include "float_model.hpp"

namespace nashcert {

/// Runs policy iteration with damping factor 1/2 from uniform policies, while raising the discount
/// to that of the game. Every action retains a positive probability, which avoids most of the
/// spurious recurrent classes on which Newton's method cycles.
void run_damped_policy_iteration(FloatModel& model);

}  // namespace nashcert
