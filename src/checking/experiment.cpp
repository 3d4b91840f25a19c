#include "nashcert/proofs_checks/experiment.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/proofs_checks/paper.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

bool has_policies(const Instance& instance) {
  return !instance.policies.max.empty() || !instance.policies.min.empty();
}

/// Returns the instance's policy pair if it has any policy, and otherwise up to 5 random pairs.
std::vector<ProbePolicies> make_default_proposals(const Experiment& experiment) {
  if (has_policies(experiment.instance())) {
    return {{{"the given max policy x", experiment.get_input_policy(Player::max)},
             {{"the given policies x and f", experiment.get_input_policy(Player::min)}}}};
  }
  Random random = experiment.make_random_generator();
  return tabulate(experiment.scale_count_to_game_size(5), [&](size_t i) {
    const std::string suffix = std::to_string(i + 1);
    return ProbePolicies{{"random max policy " + suffix,
                          generate_policy(random, experiment.game(), Player::max, false)},
                         {{"random policy pair " + suffix,
                           generate_policy(random, experiment.game(), Player::min, true)}}};
  });
}

}  // namespace

Experiment::Experiment(const Paper& paper, const Instance& instance, bool as_printed, int digits,
                       Objective expected_objective)
    : paper_(paper),
      instance_(instance),
      as_printed_(as_printed),
      expected_objective_(expected_objective) {
  require_in_range(paper.parameters, instance.choices);
  if (expected_objective == Objective::discounted && !game().is_discounted()) {
    if (const std::optional<Game> equivalent = find_discounted_equivalent(game())) {
      instance_.game = *equivalent;
      notes_.push_back(format_equivalence_note(game()));
    }
  }
  if (paper.recast && game().is_discounted()) {
    RecastInstance recast = paper.recast(instance_);
    instance_ = std::move(recast.instance);
    instance_.variables = instance.variables;
    notes_.append_range(recast.notes);
  }
  const Real min_sigma = min_of(game().sigma());
  has_positive_sigma_ = !min_sigma.is_zero();
  // The guard digits cover bounds that multiply enclosures by up to L^4 / min(sigma).
  digits_ = base_digits_ =
      digits + 3 +
      2 * estimate_integer_digits(game().is_discounted() ? game().effective_horizon()
                                                         : Real(game().steps())) +
      (has_positive_sigma_ ? estimate_integer_digits(1 / min_sigma) : 0);
}

Real Experiment::parameter(std::string_view name) const {
  const auto declaration = std::ranges::find(paper_.parameters, name, &Parameter::name);
  if (declaration == paper_.parameters.end()) {
    const auto names = map_elements(paper_.parameters, std::mem_fn(&Parameter::name));
    throw InputError(fmt::format("paper {} has no parameter {}; choose from {}", paper_.id,
                                 quote_unknown_name(name, names), fmt::join(names, ", ")));
  }
  if (const std::optional<Real> value = instance_.choices.find(name)) return *value;
  if (const std::optional<Real>& default_value = declaration->usual) return *default_value;
  throw InputError(
      fmt::format("parameter {} of paper {} is unset and has no default; specify a value",
                  quote_text(name), paper_.id));
}

size_t Experiment::get_count_parameter(std::string_view name) const {
  return to_count(parameter(name));
}

Real Experiment::get_parameter_or(const std::string& name, const Real& default_value) {
  Real value = instance_.choices.find(name).value_or(default_value);
  used_parameters_.set(name, value);
  return value;
}

Policy Experiment::get_input_policy(Player player) const {
  const Policy& policy = instance_.policies[player];
  return policy.empty() ? make_uniform_policy(game(), player) : policy;
}

size_t Experiment::scale_count_to_game_size(size_t count) const {
  constexpr size_t small_game_nonzero_count = 150;
  return std::clamp<size_t>(count * small_game_nonzero_count / game().nonzero_count(), 1, count);
}

int Experiment::set_precision_level(int level) {
  is_at_work_limit_ = false;
  const long max_digits = std::max(base_digits_, limits::working_digits);
  return digits_ = static_cast<int>(std::min(long{base_digits_} << level, max_digits));
}

const Vector& Experiment::optimal_value() {
  const Vector& V_star = cached([&] { return solve(game(), digits()).value(); });
  if (!game().is_discounted() &&
      !std::ranges::all_of(V_star, [&](const Real& v) { return has_digits(v, digits() - 1); }))
    is_at_work_limit_ = true;
  return V_star;
}

const Concentrability& Experiment::get_concentrability(const char* cache_key, const Vector& start) {
  constexpr size_t exact_step_count = 3;
  const Concentrability& coefficients = cached(cache_key, [&] {
    const size_t max_index =
        paper_.get_concentrability_depth ? paper_.get_concentrability_depth(*this) : 1;
    return Concentrability(game(), start, game().sigma(),
                           {digits() + 2 * estimate_integer_digits(game().effective_horizon()),
                            exact_step_count, max_index});
  });
  is_at_work_limit_ = is_at_work_limit_ || !coefficients.has_converged();
  return coefficients;
}

const Concentrability& Experiment::concentrability() {
  const bool is_rho_equal_to_sigma = sup_norm(game().rho() - game().sigma()).is_zero();
  return is_rho_equal_to_sigma ? concentrability_from_sigma()
                               : get_concentrability("rho", game().rho());
}

const Concentrability& Experiment::concentrability_from_sigma() {
  return get_concentrability("sigma", game().sigma());
}

Experiment::ProbeSet& Experiment::get_probe_set(const std::string& algorithm) {
  game().require_discount();
  ProbeSet& probe_set = probe_sets_[has_policies(instance_) ? "" : algorithm];
  if (!probe_set.probes.empty()) return probe_set;
  for (const auto& [x, min_policies] : paper_.propose_policies && !has_policies(instance_)
                                           ? paper_.propose_policies(*this, algorithm)
                                           : make_default_proposals(*this)) {
    probe_set.opponents.emplace_back(game(), x.policy, x.label);
    for (const auto& [label, f] : min_policies)
      probe_set.probes.emplace_back(game(), probe_set.opponents.back(), f, label);
  }
  return probe_set;
}

const std::deque<Opponent>& Experiment::opponents(const std::string& algorithm) {
  return get_probe_set(algorithm).opponents;
}

const std::deque<Probe>& Experiment::probes(const std::string& algorithm) {
  if (const Policy& f = instance_.policies.min;
      !f.empty() && !surely_less(0, min_of(flatten_table(f)))) {
    throw InputError("min_policy must be positive, as a softmax policy is; its smallest entry is " +
                     format_certified_digits(min_of(flatten_table(f))));
  }
  return get_probe_set(algorithm).probes;
}

PerPlayer<Policy> Experiment::get_policy_pair() {
  if (game().is_discounted()) return {probes().back().x, probes().back().f};
  const ProbePolicies policies = make_default_proposals(*this).back();
  return {policies.x.policy, policies.min_policies.back().policy};
}

const std::vector<ProbeValue>& Experiment::values() {
  if (!values_.empty()) return values_;
  if (!instance_.value.empty()) return values_ = {{"the given value function", instance_.value}};
  if (paper_.propose_values && game().is_discounted())
    return values_ = paper_.propose_values(*this);
  Random random = make_random_generator();
  return values_ = tabulate(scale_count_to_game_size(5), [&](size_t i) {
           return ProbeValue{"random value function " + std::to_string(i + 1),
                             generate_values(random, game())};
         });
}

}  // namespace nashcert
