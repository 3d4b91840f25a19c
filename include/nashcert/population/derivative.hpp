/// @file
/// Derivatives of the value by forward-mode automatic differentiation.
#pragma once

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Differentiates the regularised value V_tau(sigma) with respect to a policy's softmax parameters.
///
/// It propagates dual numbers through the softmax and the Bellman equation. It uses no visitation,
/// score or advantage, so it is an independent check of the formulas in gradient.hpp.
/// @param mdp The MDP of the player whose policy varies.
/// @param policy That player's policy, with all probabilities positive.
/// @param tau The entropy weight.
/// @param sigma The start distribution.
/// @param directions Directions in parameter space, each with the shape of `policy`.
/// @param exactness Whether exact arithmetic is required.
/// @return One derivative per direction.
Vector compute_directional_derivatives(const Mdp& mdp, const Policy& policy, const Real& tau,
                                       const Vector& sigma, const std::vector<Table>& directions,
                                       Exactness exactness = {});

}  // namespace nashcert
