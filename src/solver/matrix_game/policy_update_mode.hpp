#pragma once

namespace nashcert {

/// Selects the policies that a sweep replaces by greedy ones.
enum class PolicyUpdateMode { both, min_only, none };

}  // namespace nashcert
