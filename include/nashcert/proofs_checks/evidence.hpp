/// @file
/// Collects the comparisons that a claim asserts, and derives its verdict.

#pragma once

#include <optional>
#include <string>

#include "nashcert/game/instance.hpp"
#include "nashcert/proofs_checks/theorem.hpp"

namespace nashcert {

/// The outcomes in increasing precedence. A claim's verdict is the maximum over its comparisons.
///
/// - `not_applicable`: no comparison was made, for example because a hypothesis is violated.
/// - `holds`: the comparison is proved on this instance.
/// - `agrees`: the enclosures of the sides are narrow and still overlap (see compute_tie_digits).
/// - `consistent`: a statistical test did not reject the bound on an expectation.
/// - `undecided`: the enclosures are too wide at the limit of precision or work.
/// - `rejected`: a statistical test rejected the bound on an expectation.
/// - `fails`: the comparison is proved false on this instance.
enum class Verdict { not_applicable, holds, agrees, consistent, undecided, rejected, fails };

/// Returns the name of a verdict that reports print.
/// @param verdict The verdict.
/// @return A static string: the enumerator's name, with a hyphen in "not-applicable".
const char* get_name(Verdict verdict);

/// Tests whether a verdict refutes its claim, statistically or by proof.
/// @param verdict The verdict of a comparison or claim.
/// @return Whether `verdict` is `rejected` or `fails`.
inline bool is_refutation(Verdict verdict) { return verdict >= Verdict::rejected; }

/// Each statistical test rejects a true claim with probability at most 10^-significance_digits.
inline constexpr int significance_digits = 6;

/// One evaluation of an inequality lhs <= rhs or an identity lhs = rhs.
struct Comparison {
  /// The left side: the measured quantity, or its sample mean in a statistical test.
  Real lhs;
  /// The right side: the claimed bound or value.
  Real rhs;
  /// Whether the assertion is lhs = rhs instead of lhs <= rhs.
  bool is_identity = false;
  /// The outcome of this comparison.
  Verdict verdict = Verdict::holds;
  /// Whether the comparison is uninformative: `rhs` is at least the trivial bound, which holds
  /// without the claim, or a statistical test has too few samples to ever reject it.
  bool is_vacuous = false;
  /// The number of independent samples that `lhs` is the mean of, or 0 if it is not an estimate.
  size_t sample_count = 0;
  /// The label that Evidence::at set, followed by the state or entry if the sides are vectors.
  std::string label;
  /// Whether the comparison was made inside Evidence::mark_primary.
  bool is_primary = false;

  /// Returns lhs / rhs, or nullopt unless rhs is certainly positive.
  std::optional<Real> compute_ratio() const;
  /// Returns an uncertified lhs / rhs for ranking comparisons, or -infinity if it is undefined.
  double estimate_ratio() const;
};

/// Uncertified float64 sides and labels of comparisons, as parallel arrays for plots.
struct SideEstimates {
  /// The left side of each comparison.
  std::vector<double> lhs;
  /// The right side of each comparison.
  std::vector<double> rhs;
  /// The label of each comparison.
  std::vector<std::string> labels;

  /// Appends one comparison to the three arrays.
  /// @param lhs_estimate The float64 estimate of its left side.
  /// @param rhs_estimate The float64 estimate of its right side.
  /// @param label The text that identifies the comparison in a plot.
  void append(double lhs_estimate, double rhs_estimate, std::string label);
};

/// The parts of an instance that a claim may have read, in addition to its game and variables.
struct UsedInputs {
  /// Whether the claim may have read the instance's policies.
  bool policies = true;
  /// Whether the claim may have read the instance's value function.
  bool value = true;
  /// Whether the claim may have read the instance's parameter values.
  bool parameters = true;
};

/// The result of checking one claim on one instance.
struct Finding {
  /// The verdict of highest precedence among the comparisons.
  Verdict verdict = Verdict::not_applicable;
  /// The number of comparisons, excluding side conditions (see Evidence::aside) that hold.
  size_t comparison_count = 0;
  /// The number of counted comparisons for which Comparison::is_vacuous is false.
  size_t non_vacuous_count = 0;
  /// The total number of independent samples in the statistical comparisons.
  size_t sample_count = 0;
  /// The comparison that reports print, which has `verdict`. It is the largest violation if
  /// `verdict` is undecided or a refutation, and otherwise the tightest comparison. Primary and
  /// then non-vacuous comparisons take precedence.
  std::optional<Comparison> reported_comparison;
  /// The largest possible violation or, if there is none, the tightest comparison, excluding side
  /// conditions. The search ranks random cases by it.
  std::optional<Comparison> tightest_comparison;
  /// The reason why the claim is not applicable, undecided or vacuous.
  std::string note;
  /// The parameter values that the claim selected itself.
  Choices parameters;
  /// The parameter values that would make a vacuous claim non-vacuous.
  Choices required_parameters;
  /// Whether the comparisons concern the outputs of a float64 run instead of the true iterates.
  bool is_rounded = false;
  /// The variables that the claim requested.
  Variables variables;
  /// The parts of the instance that the claim may have read.
  UsedInputs used_inputs;
  /// Whether the instance violates an assumption, which `note` then states.
  bool is_discarded = false;
  /// The inequality with the largest certified lower bound on lhs / rhs, if there is one.
  std::optional<Comparison> max_ratio_comparison;
  /// The lower bound on lhs / rhs of `max_ratio_comparison` in float64, or -1e300 if it is unset.
  double max_ratio = -1e300;
  /// The objective that the local search maximises: the largest score of any inequality.
  ///
  /// The score is lhs / rhs, multiplied by 0.6 if the inequality is vacuous. If that ratio is not
  /// positive, the score is `-d/(1+d)`, where d = rhs - lhs. Ties within 1e-11 are excluded, since
  /// one tie would make the objective constant.
  double search_score = -1e300;
  /// The sides of the first 1,000,000 comparisons. It is empty in a low-precision check.
  SideEstimates sides;

  /// Returns whether there are comparisons and all of them are vacuous.
  bool is_vacuous() const { return comparison_count > 0 && non_vacuous_count == 0; }
};

/// Computes the number of digits to which two overlapping enclosures must match for the verdict
/// `agrees`. It applies to inequalities, and to identities whose sides both enclose zero.
/// @param game The game, with n = game.nonzero_count() and numbers of at most b bits.
/// @param digits The requested number of decimal places.
/// @return max(4 digits, 120, 150000 / max(n, 150)) + b / 3, capped at limits::tie_digits.
int compute_tie_digits(const Game& game, int digits);

/// Collects a claim's comparisons. Only exact arithmetic or enclosures determine a verdict.
class Evidence {
 public:
  /// Creates an empty collection.
  /// @param game The game, which must outlive the evidence.
  /// @param digits The requested number of decimal places.
  /// @param is_low_precision If true, `digits` replaces compute_tie_digits, and Finding::sides
  /// stays empty.
  Evidence(const Game& game, int digits, bool is_low_precision = false)
      : game_(&game), digits_(digits), is_low_precision_(is_low_precision) {}
  /// Returns the constructor's `is_low_precision`.
  [[nodiscard]] bool is_low_precision() const { return is_low_precision_; }

  /// Labels the following comparisons.
  /// @param label The text that reports print.
  /// @return This object, for chaining.
  Evidence& at(std::string label);
  /// Sets Finding::used_inputs, so that results can omit the inputs that the claim did not read.
  /// @param inputs The parts of the instance that the claim may have read.
  void set_used_inputs(UsedInputs inputs) { finding_.used_inputs = inputs; }

  /// Asserts lhs <= rhs.
  /// @param lhs The measured quantity.
  /// @param rhs The claimed bound.
  /// @param trivial_bound An upper bound on `lhs` that holds without the claim. If it is at most
  /// `rhs`, the comparison is vacuous.
  void at_most(const Real& lhs, const Real& rhs, const std::optional<Real>& trivial_bound = {});
  /// Asserts lhs = rhs.
  /// @param lhs The measured quantity.
  /// @param rhs The claimed value.
  void equal(const Real& lhs, const Real& rhs);

  /// Asserts lhs <= rhs entrywise.
  /// @param lhs The measured quantities.
  /// @param rhs The claimed bounds.
  /// @param trivial_bound An upper bound on every entry of `lhs` that holds without the claim.
  /// @throws InputError If the sides differ in length.
  void at_most(const Vector& lhs, const Vector& rhs, const std::optional<Real>& trivial_bound = {});
  /// Asserts lhs = rhs entrywise.
  /// @param lhs The measured quantities.
  /// @param rhs The claimed values.
  /// @throws InputError If the sides differ in length.
  void equal(const Vector& lhs, const Vector& rhs);
  /// Asserts lhs = rhs entrywise.
  /// @param lhs The measured quantities.
  /// @param rhs The claimed values.
  /// @throws InputError If the sides differ in shape.
  void equal(const Table& lhs, const Table& rhs);

  /// Asserts a theorem's inequality, or records the hypothesis that is violated.
  /// @param bound The result of applying a Theorem.
  template <class Left>
  void obeys(const Bound<Left>& bound) {
    if (!bound.rhs) return not_applicable(bound.violated_hypothesis.value_or(""));
    if constexpr (std::is_same_v<Left, Vector>) {
      at_most(bound.lhs, Vector(bound.lhs.size(), *bound.rhs), bound.trivial);
    } else {
      at_most(bound.lhs, *bound.rhs, bound.trivial);
    }
  }

  /// Tests E[lhs] <= bound with Hoeffding's inequality.
  /// @param samples Samples of lhs. If they are dependent, the claim bounds the conditional
  /// expectation of each sample given the preceding ones.
  /// @param range The upper end of the interval [0, range] that contains lhs.
  /// @param bound The claimed bound.
  /// @throws InputError If `samples` is empty or has an entry outside [0, range].
  void in_expectation(const Vector& samples, const Real& range, const Real& bound);

  /// Checks side conditions. They affect the verdict, but are counted and reported only if their
  /// verdict is not `holds`.
  /// @param run_assertions A function that asserts the side conditions on this object.
  template <class Assertions>
  void aside(const Assertions& run_assertions) {
    const bool previous_flag = std::exchange(is_side_condition_, true);
    run_assertions();
    is_side_condition_ = previous_flag;
  }

  /// Marks comparisons as primary. A non-vacuous primary comparison is reported in preference to
  /// others with the same verdict.
  /// @param run_assertions A function that asserts the comparisons on this object.
  template <class Assertions>
  void mark_primary(const Assertions& run_assertions) {
    const bool previous_flag = std::exchange(is_primary_, true);
    run_assertions();
    is_primary_ = previous_flag;
  }

  /// Records the parameter values of the claim's run.
  /// @param parameters The values that the claim selected.
  /// @param required_parameters The values that would make it non-vacuous, reported only if it is
  /// vacuous.
  void set_parameters(Choices parameters, Choices required_parameters = {});
  /// Records the explanation that is reported if every comparison is vacuous.
  /// @param reason The text that then becomes Finding::note.
  void set_vacuity_reason(std::string reason) { vacuity_reason_ = std::move(reason); }
  /// Records that the comparisons concern a float64 run, by setting Finding::is_rounded.
  void mark_rounded() { finding_.is_rounded = true; }

  /// Scales each subsequent positive finite bound, except in side conditions.
  /// @param factor The multiplier, which replaces any previous one. A value below 1 tightens the
  /// bounds.
  void scale_bounds(Real factor) { bound_factor_ = std::move(factor); }

  /// Records why the claim does not apply to the instance.
  /// @param precondition The violated precondition. It becomes Finding::note if no comparison is
  /// made.
  void not_applicable(std::string precondition) { finding_.note = std::move(precondition); }

  /// Returns whether the verdict is undecided and no source location has been set.
  bool needs_source_location() const {
    return finding_.verdict == Verdict::undecided && source_location_.empty();
  }
  /// Records where the claim's code made an undecided comparison.
  /// @param source_location The location as text. Finding::note includes it if the verdict is
  /// undecided.
  void set_source_location(std::string source_location) {
    source_location_ = std::move(source_location);
  }

  /// Returns the verdict and statistics of the comparisons made.
  Finding get_finding() const;

 private:
  /// The index of an entry within vector-valued sides, and the length of those sides.
  struct Entry {
    size_t index;
    size_t count;
  };

  bool are_sides_tied(const Real& lhs, const Real& rhs, bool is_identity);
  void compare_sides(const Real& lhs, const Real& rhs, bool is_identity,
                     const std::optional<Real>& trivial_bound, std::optional<Entry> entry);
  void record_comparison(Comparison comparison, std::optional<Entry> entry);
  void update_max_ratio(const Comparison& comparison, std::optional<Entry> entry);
  std::string format_label(std::optional<Entry> entry) const;

  Real scale_bound(const Real& bound) const;

  const Game* game_;
  int digits_;
  bool is_low_precision_;
  std::optional<int> tie_digits_;
  std::string source_location_;
  std::string vacuity_reason_;
  std::string label_;
  bool is_side_condition_ = false;
  bool is_primary_ = false;
  Real bound_factor_ = 1;
  Finding finding_;
};

}  // namespace nashcert
