#pragma once

#include <optional>

#include "nashcert/certificate/solution.hpp"
#include "nashcert/equilibrium/solver_options.hpp"
#include "nashcert/linalg/scc_decomposition.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// For each state, an unverified exact value of V*(s), or nullopt.
using ValueCandidates = std::vector<std::optional<Real>>;

/// Proposes exact values. If both policies of `solution` are pure and should_solve_exactly()
/// accepts their Markov chain, these are their values. Otherwise they come from rational
/// reconstruction of the bounds, except that a state on no cycle gets the value of its stage game
/// if all its successors have proposed values within the bit limit of `options`.
ValueCandidates reconstruct_rational_values(const Game& game, const SccDecomposition& sccs,
                                            const SolutionData& solution, Exactness exactness,
                                            const SolverOptions& options);

/// Sets both bounds of `solution` to each candidate that satisfies the Bellman inequalities of its
/// state, and updates the policies there. The caller must verify the result.
void tighten_to_exact_values(const Game& game, ValueCandidates candidates, SolutionData& solution);

}  // namespace nashcert
