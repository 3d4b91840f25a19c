/// @file
/// Stationary distributions of Markov chains.
#pragma once

#include <optional>

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Computes a stationary distribution that is positive at every state.
/// @param P A stochastic matrix.
/// @param sigma A positive distribution, which gives the total weight of each closed class.
/// @return The distribution, or nullopt if a state is transient, in which case none exists.
std::optional<Vector> positive_stationary_distribution(const SparseMatrix<Real>& P,
                                                       const Vector& sigma);

}  // namespace nashcert
