#pragma once

#include "nashcert/certificate/matrix_value.hpp"

#include "simplex.hpp"

namespace nashcert {

/// Returns exact optimal strategies of the matrix game `A`.
Strategies<Integer> solve_integer_game(const Matrix<Integer>& A);

/// Returns the weights of solve_integer_game(), in the form of a StrategySolver.
PerPlayer<std::vector<Integer>> propose_strategies(const Matrix<Integer>& A);

}  // namespace nashcert
