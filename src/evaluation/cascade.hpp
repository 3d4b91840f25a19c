// Evaluates a formula in float64, then in 128-bit fixed point, then at rising precision, until its
// enclosures are narrow enough. Each stage keeps its linear solutions for later formulas.
#pragma once

#include <mutex>

#include "nashcert/evaluation/pair_evaluation.hpp"
#include "pair_solution.hpp"

namespace nashcert::evaluation {

/// How much a formula amplifies the errors of the linear solutions. It selects the first tolerance.
enum class Sensitivity {
  /// The results have the magnitude of the values.
  value,
  /// The results are differences of values, or are weighted by the visitation.
  difference,
  /// The results are sums over all states, or solve a further linear system.
  sum
};

/// One formula, instantiated for both types of ball.
struct Formula {
  template <class GenericFormula>
  Formula(Sensitivity formula_sensitivity, const GenericFormula& compute, std::string message = {})
      : sensitivity(formula_sensitivity),
        compute_float_balls(compute),
        compute_reals(compute),
        singular_message(std::move(message)) {}

  Sensitivity sensitivity;
  std::function<std::vector<FloatBall>(PairSolution<FloatBall>&)> compute_float_balls;
  std::function<Vector(PairSolution<Real>&)> compute_reals;
  /// If it is not empty, the formula inverts a matrix that may be singular. The precision then
  /// rises to a low limit only, and a failure there throws InputError with this message.
  std::string singular_message;
};

/// Returns the probabilities of `policy` as balls. For FloatBall, throws TooWide if one underflows.
template <class T>
std::vector<T> enclose_policy(const InputPolicy& policy);
template <>
std::vector<FloatBall> enclose_policy(const InputPolicy& policy);
template <>
Vector enclose_policy(const InputPolicy& policy);

/// The member functions may be called from several threads.
class Cascade : public std::enable_shared_from_this<Cascade> {
 public:
  Cascade(Game game, PerPlayer<InputPolicy> policies, PairOptions options);

  const Game& game() const { return problem_.game; }
  const PerPlayer<InputPolicy>& policies() const { return policies_; }
  const PairOptions& options() const { return options_; }

  /// Returns the results of `formula`, which is evaluated when they are read.
  LazyArray make_array(Formula formula);

 private:
  /// Returns the first result of `convert` that is not std::nullopt, over the stages.
  template <class Convert>
  auto run_stages(const Formula& formula, bool is_for_floats, const Convert& convert);
  /// Returns the tolerances to try in a stage whose rounding errors are about 2^`log2_floor`.
  std::vector<Tolerance> choose_tolerances(Sensitivity sensitivity, bool is_for_floats,
                                           double log2_floor) const;
  PairSolution<FloatBall>& get_float_stage();
  PairSolution<Real>& get_fixed_stage();
  /// Returns the stage for the working precision.
  PairSolution<Real>& get_explicit_stage();

  PairProblem problem_;
  PerPlayer<InputPolicy> policies_;
  PairOptions options_;
  std::mutex mutex_;
  std::optional<PairSolution<FloatBall>> float_stage_;
  std::optional<PairSolution<Real>> fixed_stage_;
  std::optional<PairSolution<Real>> explicit_stage_;
  long explicit_stage_bits_ = 0;
};

}  // namespace nashcert::evaluation
