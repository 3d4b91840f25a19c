#include "nashcert/stage/matrix_game.hpp"

#include "integer_game.hpp"

namespace nashcert {

MatrixGameSolution solve_matrix_game(const Matrix<Real>& A) {
  return certify_matrix_game(A, propose_strategies);
}

}  // namespace nashcert
