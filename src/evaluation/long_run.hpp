// The limiting and deviation matrices of a Markov chain, which may be periodic or have several
// recurrent classes (Puterman, Markov Decision Processes, Appendix A).
//
// Each recurrent class has one reference state. Let N = (I - P_0)^-1, where P_0 is P without the
// transitions into reference states. Then (N y)(s) is the expected sum of y from s until the chain
// next enters a reference state, and (N 1)(s) is the mean return time if s is one.
#pragma once

#include "chain_solver.hpp"

namespace nashcert::evaluation {

/// The recurrent classes of a chain.
struct RecurrentClasses {
  /// One state of each class.
  std::vector<Index> reference_states;
  std::vector<bool> is_recurrent;
};

/// Finds the closed classes of `P` that contain no state for which `can_terminate` is true.
RecurrentClasses find_recurrent_classes(const SparseMatrix<double>& P,
                                        const std::function<bool(size_t)>& can_terminate);

template <class T>
class LongRunOperators {
 public:
  using Values = std::vector<T>;

  /// `dynamics` and `classes` must outlive this object.
  LongRunOperators(Dynamics<T>& dynamics, const RecurrentClasses& classes, Operand operand,
                   Tolerance tolerance)
      : dynamics_(dynamics),
        reference_states_(classes.reference_states),
        operand_(operand),
        solver_(dynamics, {1, operand, reference_states_}, tolerance),
        return_times_(ChainSolver<T>(dynamics, {1, Operand::values, reference_states_}, tolerance)
                          .solve(Values(classes.is_recurrent.size(), 1))) {}

  /// Returns P* y, or y' P*, for the limiting matrix P* = N P C N. The diagonal matrix C divides by
  /// the return time at each reference state, and is zero elsewhere.
  Values apply_limit(const Values& y) const {
    if (reference_states_.empty()) return Values(y.size());
    const auto apply_c = [&](const Values& v) {
      Values result(v.size());
      for (const Index s : reference_states_) result[s] = v[s] / return_times_[s];
      return result;
    };
    const Values sums = solver_.solve(y);
    return solver_.solve(operand_ == Operand::values ? dynamics_.multiply(apply_c(sums), operand_)
                                                     : apply_c(dynamics_.multiply(sums, operand_)));
  }

  /// Returns H y, or y' H, for the deviation matrix H = (I - P*) N (I - P*). `limit` is the result
  /// of apply_limit(y).
  Values apply_deviation(const Values& y, const Values& limit) const {
    const auto subtract = [](const Values& u, const Values& v) {
      return compute_entries(u.size(), [&](size_t s) { return u[s] - v[s]; });
    };
    const Values sums = solver_.solve(subtract(y, limit));
    return subtract(sums, apply_limit(sums));
  }

 private:
  Dynamics<T>& dynamics_;
  std::span<const Index> reference_states_;
  Operand operand_;
  ChainSolver<T> solver_;
  Values return_times_;
};

}  // namespace nashcert::evaluation
