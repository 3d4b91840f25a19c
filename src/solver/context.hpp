#pragma once

#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "nashcert/certificate/solution.hpp"
#include "nashcert/equilibrium/solver_options.hpp"

namespace nashcert {

/// The methods that Solution::methods reports, in the order of `solver_method_names`.
enum class SolverMethod {
  exact_simplex,
  exact_backward_induction,
  backward_induction_float64,
  backward_induction_fixed_point,
  backward_induction_ball,
  vanishing_discount,
  laurent_policy_iteration,
  reward_perturbation,
  reduced_discount,
  gauss_seidel,
  newton_float64,
  hoffman_karp,
  damped_policy_iteration,
  domain_decomposition,
  discount_continuation,
  iterative_refinement,
  newton_fixed_point,
  newton_ball,
  inexact_newton,
  ball_linear_solve,
  global_continuation,
  rational_reconstruction,
};

/// The name of each SolverMethod.
inline constexpr std::array solver_method_names{"exact_simplex",
                                                "exact_backward_induction",
                                                "backward_induction_float64",
                                                "backward_induction_fixed_point",
                                                "backward_induction_ball",
                                                "vanishing_discount",
                                                "laurent_policy_iteration",
                                                "reward_perturbation",
                                                "reduced_discount",
                                                "gauss_seidel",
                                                "newton_float64",
                                                "hoffman_karp",
                                                "damped_policy_iteration",
                                                "domain_decomposition",
                                                "discount_continuation",
                                                "iterative_refinement",
                                                "newton_fixed_point",
                                                "newton_ball",
                                                "inexact_newton",
                                                "ball_linear_solve",
                                                "global_continuation",
                                                "rational_reconstruction"};
static_assert(solver_method_names.size() ==
              std::to_underlying(SolverMethod::rational_reconstruction) + 1);

/// The options of one solve, and the counts of the methods that it has run.
class SolverContext {
 public:
  explicit SolverContext(const SolverOptions& options = {}) : options_(options) {}

  const SolverOptions& options() const { return options_; }

  /// Returns true if a request for `digits` digits uses the low-precision limits.
  bool is_low_precision(int digits) const {
    return digits < options_.low_precision_digit_threshold;
  }

  /// Adds `count` to the counter of `method`. It is thread-safe, and the totals are independent of
  /// the order of the calls.
  void record_method(SolverMethod method, size_t count = 1) {
    counts_[static_cast<size_t>(method)].fetch_add(count, std::memory_order_relaxed);
  }

  /// Returns the methods with nonzero counts, in the order of SolverMethod.
  std::vector<MethodCount> summarise_methods() const {
    std::vector<MethodCount> methods;
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (const size_t count = counts_[i]) methods.push_back({solver_method_names[i], count});
    }
    return methods;
  }

 private:
  SolverOptions options_;
  std::array<std::atomic<size_t>, solver_method_names.size()> counts_{};
};

}  // namespace nashcert
