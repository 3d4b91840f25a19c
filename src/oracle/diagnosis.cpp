#include "nashcert/oracle/diagnosis.hpp"

#include <algorithm>
#include <deque>

#include "fault_models.hpp"
#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/support/error.hpp"
#include "symptoms.hpp"

namespace nashcert {
namespace {

constexpr int diagnosis_digits = 14;

/// Returns ||T v - v|| for the Bellman operator T of `model`, where v is the answer's value or else
/// the reference value. If the answer has q and `model` uses mixed strategies, returns
/// ||r + gamma P v - q|| instead. Returns infinity if the answer has neither a value nor such a q.
double compute_residual(const FaultModel& model, const Answer& answer,
                        ReferenceSolution& reference) {
  const bool has_q = answer.has(Quantity::q) && !model.uses_pure_strategies;
  if (!has_q && !answer.has(Quantity::value)) return std::numeric_limits<double>::infinity();
  const FloatVector v =
      flatten_to_floats(answer.has(Quantity::value) ? answer.tables.at(Quantity::value)
                                                    : reference.get_table(Quantity::value));
  const RequestOperator T(model.game, model.request, model.gamma.estimate(),
                          model.uses_pure_strategies);
  return has_q
             ? sup_distance(T.compute_q_values(v), flatten_to_floats(answer.tables.at(Quantity::q)))
             : sup_distance(T(v), v);
}

void transpose_q_matrices(const Game& game, Table& q) {
  for (size_t row = 0; row < q.size(); ++row) {
    const size_t action_count = game.row_count(row % game.states());
    q[row] = tabulate(action_count * action_count, [&](size_t i) {
      return q[row][i % action_count * action_count + i / action_count];
    });
  }
}

void reverse_steps(const Game& game, Table& table) {
  const auto state_count = static_cast<std::ptrdiff_t>(game.states());
  std::ranges::reverse(table);
  for (auto step_begin = table.begin(); step_begin != table.end(); step_begin += state_count)
    std::reverse(step_begin, step_begin + state_count);
}

bool is_finite(const Table& table) {
  return std::ranges::none_of(flatten_table(table), &Real::is_infinite);
}

/// Returns whether the error of `table` is at most `threshold`, relative to the result of
/// `predict_table` if there is one. It is false if the problem of a fault model does not determine
/// `quantity`, or exceeds a limit.
bool is_within_threshold(
    ReferenceSolution& reference, Quantity quantity, const Table& table, const Real& threshold,
    const std::function<Table(ReferenceSolution&, Quantity)>& predict_table = {}) {
  try {
    Table prediction = predict_table ? predict_table(reference, quantity) : Table();
    prediction.resize(std::min(prediction.size(), table.size()));
    return surely_at_most(prediction.empty()
                              ? reference.compute_discrepancy(quantity, table).error
                              : compute_max_difference(quantity, table, prediction).error,
                          threshold);
  } catch (const InputError&) {
    return false;
  } catch (const LimitError&) {
    return false;
  }
}

/// Returns whether at least one table of `answer` satisfies `has_symptom`, and every other table is
/// within `threshold` of the reference.
template <class SymptomTest>
bool has_only_symptom(const Answer& answer, ReferenceSolution& reference, const Real& threshold,
                      const SymptomTest& has_symptom) {
  std::vector<Quantity> other_quantities;
  for (const auto& [quantity, table] : answer.tables) {
    if (table.size() != reference.game().states() ||
        !has_symptom(quantity, flatten_to_floats(table)))
      other_quantities.push_back(quantity);
  }
  return other_quantities.size() < answer.tables.size() &&
         std::ranges::all_of(
             other_quantities,
             [&](Quantity quantity) {
               return is_within_threshold(reference, quantity, answer.tables.at(quantity),
                                          threshold);
             });
}

/// Tests `cause_id`, which is "never-finishes", "exploration-left-in" or "argmax-policy". In each,
/// the solver extracts a policy incorrectly from correct values.
bool has_policy_extraction_fault(std::string_view cause_id, const Answer& answer,
                                 ReferenceSolution& reference, const Real& threshold) {
  const Game& game = reference.game();
  if (game.setting().horizon || game.setting().average ||
      !is_finite(reference.get_table(Quantity::value)))
    return false;
  if (cause_id == "never-finishes" && game.is_discounted()) return false;
  const FloatVector v = flatten_to_floats(reference.get_table(Quantity::value));
  const auto has_symptom = [&](Quantity quantity, const FloatVector& policy) {
    if (!is_policy(quantity)) return false;
    const Player player = get_quantity_player(quantity);
    const bool is_greedy = compute_one_step_loss(game, player, policy, v) <= threshold.estimate();
    if (cause_id == "never-finishes") return is_greedy;
    if (cause_id == "exploration-left-in") return has_exploration(game, player, policy, v);
    return !is_greedy &&
           is_argmax_policy(game, player, policy, flatten_to_floats(reference.get_table(quantity)));
  };
  return has_only_symptom(answer, reference, threshold, has_symptom);
}

/// Replaces each probability by the simplest fraction within a relative distance of 1e-7, which
/// covers float32 rounding, and renormalises each row.
Policy restore_simple_fractions(const Policy& policy) {
  return map_elements(policy, [](const Vector& row) {
    const Vector fractions = map_elements(row, [](const Real& p) {
      const Real radius = p * negative_power_of_ten(7);
      return find_simplest_rational(p - radius, p + radius);
    });
    return (1 / sum(fractions)) * fractions;
  });
}

/// Returns whether each incorrect table is a policy within float32 rounding of an optimal one.
bool has_rounded_policy(const Answer& answer, ReferenceSolution& reference, const Real& threshold) {
  return has_only_symptom(
      answer, reference, threshold, [&](Quantity quantity, const FloatVector& policy) {
        if (!is_policy(quantity)) return false;
        if (sup_distance(policy, flatten_to_floats(reference.get_table(quantity))) <= 1e-7)
          return true;
        return reference.game().objective() == Objective::total &&
               is_within_threshold(reference, quantity,
                                   restore_simple_fractions(answer.tables.at(quantity)), threshold);
      });
}

bool has_transposed_kernel(const OracleRequest& request, const Answer& answer,
                           ReferenceSolution& reference, const Real& threshold) {
  const Game& game = reference.game();
  if (!game.is_discounted() || request.policies.min.empty()) return false;
  return has_only_symptom(
      answer, reference, threshold, [&](Quantity quantity, const FloatVector& actual_values) {
        return (quantity == Quantity::value || quantity == Quantity::visitation) &&
               compute_transposed_residual(game, request, quantity, actual_values) <=
                   (threshold / game.effective_horizon()).estimate();
      });
}

/// Converts `answer` to the conventions of `model`. If `model.game` differs from `game` in shape or
/// horizon, only the value table is kept.
Answer convert_answer_to_model(const FaultModel& model, const Game& game, Answer answer) {
  if (model.swaps_policies) {
    auto x = answer.tables.extract(Quantity::max_policy);
    auto f = answer.tables.extract(Quantity::min_policy);
    if (x) answer.tables[Quantity::min_policy] = x.mapped();
    if (f) answer.tables[Quantity::max_policy] = f.mapped();
  }
  const bool has_different_horizon = model.game.steps() != game.steps();
  if (has_different_horizon ||
      model.game.data().state_action_count() != game.data().state_action_count()) {
    std::erase_if(answer.tables, [](const auto& entry) { return entry.first != Quantity::value; });
  }
  for (auto& [quantity, table] : answer.tables) {
    if (has_different_horizon) table.resize(game.states());
    if (model.reverses_steps && !has_single_row(quantity)) reverse_steps(game, table);
    if (model.transposes_q && quantity == Quantity::q) transpose_q_matrices(game, table);
    if (is_policy(quantity) || quantity == Quantity::kl) continue;
    const Real& factor =
        quantity == Quantity::visitation ? model.visitation_factor : model.value_factor;
    for (Vector& row : table) {
      for (Real& x : row) {
        if (!surely_equal(factor, 1)) x = surely_equal(factor, -1) ? -x : factor * x;
        if (quantity <= Quantity::q && !model.value_shift.is_zero()) x += model.value_shift;
      }
    }
  }
  return answer;
}

/// Returns whether `v` is within `threshold` of an iterate of value iteration with discount
/// `gamma`. It is false if `v` is a fixed point at the game's discount, which excludes
/// non-convergence as the cause.
bool is_unconverged_iterate(const Game& game, const OracleRequest& request, double gamma,
                            const FloatVector& v, double threshold) {
  const double game_gamma = game.gamma().estimate();
  const RequestOperator T(game, request, game_gamma);
  // The first iterate does not depend on the discount, so it is no evidence for another discount.
  if (gamma != game_gamma && sup_distance(T(FloatVector(v.size())), v) <= threshold) return false;
  return sup_distance(T(v), v) > threshold * (1 - game_gamma) / 1000 &&
         is_value_iterate({game, request, gamma}, gamma, v, threshold);
}

/// Returns whether the requested values are the fixed point of a contracting RequestOperator.
bool has_contracting_operator(const Game& game, const OracleRequest& request) {
  return game.is_discounted() && !is_regularised(request.get_temperatures());
}

}  // namespace

/// A fault model with its reference solution, which is computed on first use.
struct SolvedFaultModel {
  FaultModel model;
  std::optional<ReferenceSolution> reference{};

  ReferenceSolution& get_reference() {
    return reference ? *reference : reference.emplace(model.game, model.request, diagnosis_digits);
  }

  /// Returns whether the model yields `answer`. `correct_model` is the problem without any fault.
  bool reproduces_answer(const Answer& answer, const FaultModel& correct_model,
                         ReferenceSolution& correct_reference, const Real& threshold) {
    const double max_residual = 2 * threshold.estimate();
    if (model.uses_pure_strategies ||
        (correct_model.game.is_discounted() && !surely_less(model.gamma, 1))) {
      // An answer whose residual is also small in the correct problem is no evidence for the model.
      const double model_residual = compute_residual(model, answer, correct_reference);
      return model_residual <= max_residual &&
             10 * model_residual < compute_residual(correct_model, answer, correct_reference);
    }
    const Answer converted_answer = convert_answer_to_model(model, correct_model.game, answer);
    // One backup rejects most models, without solving their problem.
    if (converted_answer.has(Quantity::value) &&
        has_contracting_operator(model.game, model.request)) {
      const FloatVector v = flatten_to_floats(converted_answer.tables.at(Quantity::value));
      const RequestOperator T(model.game, model.request, model.game.gamma().estimate());
      if (sup_distance(T(v), v) > max_residual + 1e-12 * float_sup_norm(v)) return false;
    }
    return !converted_answer.tables.empty() &&
           std::ranges::all_of(converted_answer.tables, [&](const auto& entry) {
             return is_within_threshold(get_reference(), entry.first, entry.second, threshold,
                                        model.predict_table);
           });
  }
};

struct Diagnosis::FaultModelCache {
  std::map<std::string_view, std::deque<SolvedFaultModel>> models_by_cause;
  ReferenceSolution reference;
};

Diagnosis::Diagnosis(Game game, OracleRequest request)
    : game_(std::move(game)),
      request_(std::move(request)),
      cache_(std::make_unique<FaultModelCache>(
          FaultModelCache{{}, {game_, request_, diagnosis_digits}})) {}

Diagnosis::~Diagnosis() = default;

// A cause with a real parameter fits many errors approximately, so its threshold is at most error /
// 1000. For "stopped-early" it is at most error * (1 - gamma) / 200, since consecutive iterates of
// value iteration differ by only 1 - gamma times their error.
Real Diagnosis::compute_threshold(const Cause& cause, const Real& error,
                                  const Real& tolerance) const {
  if (error.is_infinite()) return tolerance;
  const Real threshold = max(min(tolerance, error / 10), error / 10'000);
  if (cause.id == std::string_view("stopped-early") && game_.is_discounted())
    return min(threshold, error * (1 - game_.gamma()) / 200);
  return cause.flexibility >= Cause::Flexibility::continuous ? min(threshold, error / 1000)
                                                             : threshold;
}

bool Diagnosis::is_explained_by(const Cause& cause, const Answer& answer, const Real& error,
                                const Real& tolerance) {
  return reproduces_answer(cause, answer, compute_threshold(cause, error, tolerance));
}

bool Diagnosis::reproduces_answer(const Cause& cause, const Answer& answer, const Real& threshold) {
  const std::string_view cause_id = cause.id;
  const bool has_value =
      answer.has(Quantity::value) && is_finite(answer.tables.at(Quantity::value));
  FloatVector v = has_value ? flatten_to_floats(answer.tables.at(Quantity::value)) : FloatVector();
  v.resize(game_.states());
  ReferenceSolution& reference = cache_->reference;
  const FaultModel correct_model(game_, request_);
  const bool is_unregularised = !is_regularised(request_.get_temperatures());
  const bool is_total = game_.objective() == Objective::total;
  if (cause_id == "rounding" || cause_id == "never-finishes" || cause_id == "argmax-policy" ||
      cause_id == "exploration-left-in") {
    return is_optimisation_task(request_.task) && is_unregularised &&
           (answer.has(Quantity::max_policy) || answer.has(Quantity::min_policy)) &&
           (cause_id == "rounding"
                ? has_rounded_policy(answer, reference, threshold)
                : has_policy_extraction_fault(cause_id, answer, reference, threshold));
  }
  if (cause_id == "transposed-kernel")
    return has_transposed_kernel(request_, answer, reference, threshold);
  if (cause_id == "wrong-fixed-point") {
    return is_total && is_optimisation_task(request_.task) && has_value &&
           is_finite(reference.get_table(Quantity::value)) &&
           compute_residual(correct_model, answer, reference) <= threshold.estimate();
  }
  const bool supports_iteration =
      game_.is_discounted() || (is_total && cause_id == "stopped-early");
  if ((cause_id == "stopped-early" || cause_id == "missing-discount") && has_value &&
      supports_iteration && is_unregularised &&
      is_unconverged_iterate(game_, request_,
                             cause_id == "stopped-early" ? game_.gamma().estimate() : 1, v,
                             threshold.estimate())) {
    return true;
  }
  const auto is_reproduced_by = [&](SolvedFaultModel& solved_model) {
    return solved_model.reproduces_answer(answer, correct_model, reference, threshold);
  };
  if (cause_id == "other-discount" || cause_id == "shifted-values" || cause_id == "scaled-values") {
    if (!has_value || !is_finite(reference.get_table(Quantity::value))) return false;
    const FloatVector expected_values = flatten_to_floats(reference.get_table(Quantity::value));
    return std::ranges::any_of(fit_fault_models(cause_id, game_, request_, v, expected_values),
                               [&](const FaultModel& model) {
                                 SolvedFaultModel solved_model{model};
                                 return is_reproduced_by(solved_model);
                               });
  }
  const auto [entry, is_new] = cache_->models_by_cause.try_emplace(cause_id);
  if (is_new) {
    for (const FaultModel& model : build_fault_models(cause_id, game_, request_))
      entry->second.push_back({model});
  }
  return std::ranges::any_of(entry->second, is_reproduced_by);
}

std::vector<const Cause*> Diagnosis::find_best_causes(const Answer& answer, const Real& error,
                                                      const Real& tolerance) {
  // A fit's level is the number of thresholds that it meets, each 1/30 of the previous one. The
  // answer's rounding errors may separate two equally good fits by one level.
  constexpr int max_level = 4;
  const Real first_threshold = compute_threshold({"", ""}, error, tolerance);
  std::vector<std::pair<const Cause*, int>> fits;
  int best_level = 0;
  using enum Cause::Flexibility;
  for (const Cause::Flexibility flexibility : {none, discrete, continuous, affine}) {
    if (best_level >= max_level - 1) break;
    for (const Cause& cause : get_causes()) {
      if (cause.flexibility != flexibility || !is_explained_by(cause, answer, error, tolerance))
        continue;
      // "rounding" takes precedence, since every fault model with an unchanged solution then fits
      // too.
      if (cause.id == std::string_view("rounding")) return {&cause};
      int level = 1;
      while (level < max_level &&
             reproduces_answer(cause, answer, first_threshold / pow(Real(30), level)))
        ++level;
      fits.emplace_back(&cause, level);
      best_level = std::max(best_level, level);
    }
  }
  std::vector<const Cause*> best_causes;
  for (const auto& [cause, level] : fits) {
    if (level >= best_level - 1 &&
        (best_causes.empty() || cause->flexibility == best_causes[0]->flexibility))
      best_causes.push_back(cause);
  }
  return best_causes;
}

const Cause* Diagnosis::find_likely_cause(const Answer& answer, const Real& error,
                                          const Real& tolerance) {
  const std::vector<const Cause*> best_causes = find_best_causes(answer, error, tolerance);
  return best_causes.size() == 1 ? best_causes[0] : nullptr;
}

}  // namespace nashcert
