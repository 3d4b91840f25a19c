#include "nashcert/equilibrium/value_iteration.hpp"

#include <numeric>

#include "certificate/float_q.hpp"
#include "nashcert/support/float_environment.hpp"
#include "solver/matrix_game/simplex.hpp"

namespace nashcert {

void value_iteration_sweep(const Game& game, double gamma, bool in_place, std::vector<double>& v) {
  const DefaultFloatScope float_scope;
  const std::vector<double> previous_v = v;
  Matrix<double> Q;
  Simplex<double> simplex;
  for (size_t s = 0; s < game.states(); ++s) {
    compute_float_q_matrix(game, s, gamma, in_place ? v : previous_v, Q);
    const auto& [x, y, total] = simplex.solve_game(Q);
    double payoff = 0;
    for (size_t a = 0; a < x.size(); ++a)
      payoff += x[a] * std::inner_product(y.begin(), y.end(), Q.row(a).begin(), 0.0);
    v[s] = payoff / (total * total);
  }
}

}  // namespace nashcert
