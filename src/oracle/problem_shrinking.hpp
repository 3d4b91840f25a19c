#pragma once

#include <functional>

#include "nashcert/game/instance.hpp"

namespace nashcert {

/// The result of testing one shrink candidate.
enum class ShrinkDecision { accept, reject, stop };

/// Shrinks the instance of a failing conformance problem, in an order that needs few solver calls:
/// blocks of states first, then single states, actions and the discount until none of those can be
/// simplified, and the individual numbers last. It ends when `test_candidate` returns `stop` or has
/// rejected every candidate.
void shrink_problem(Instance instance,
                    const std::function<ShrinkDecision(Instance&)>& test_candidate);

}  // namespace nashcert
