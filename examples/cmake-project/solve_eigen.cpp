#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <iostream>
#include <nashcert/interop/eigen.hpp>
#include <nashcert/interop/multiprecision.hpp>
#include <nashcert/nashcert.hpp>

namespace mp = boost::multiprecision;
using Eigen::MatrixXd;

int main() {
  // State 0 has two actions for each player, and state 1 is absorbing.
  const std::vector<MatrixXd> rewards{MatrixXd{{1, 0}, {0, 2}}, MatrixXd{{0}}};
  const std::vector<MatrixXd> transitions{MatrixXd{{1, 0}, {0, 1}, {0, 1}, {0.5, 0.5}},
                                          MatrixXd{{0, 1}}};
  const nashcert::Real gamma = nashcert::from_multiprecision(mp::cpp_rational(9, 10));
  const nashcert::Game game = nashcert::from_eigen(rewards, transitions, {.discount = gamma});
  const nashcert::Solution solution = nashcert::solve(game, 45);

  const Eigen::VectorXd V = nashcert::to_eigen(solution.value());
  std::cout << "V* = " << V.transpose() << '\n';
  std::cout << "x* =\n" << nashcert::to_eigen(solution.policy(game, nashcert::Player::max)) << '\n';

  const nashcert::Real value = solution.value()[0];
  std::cout << std::format("V*(0) = {:.30f}\n", value);
  std::cout << "V*(0) >= " << nashcert::to_multiprecision<mp::cpp_rational>(value.lower()) << '\n';
  std::cout << nashcert::to_multiprecision<mp::cpp_bin_float_50>(value).str(40) << '\n';
}
