#include "nashcert/proofs_checks/race.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Returns the discounted equivalent of a total-reward `game` if it has one, and otherwise `game`.
Game to_effective_game(const Game& game) {
  return game.objective() == Objective::total ? find_discounted_equivalent(game).value_or(game)
                                              : game;
}

/// Runs one algorithm, and encloses the gaps of the iterates that MethodRun::steps lists.
MethodRun measure_method(const NamedMethod& named_method, const Instance& instance,
                         const Vector& V_star, int digits) {
  const Game game = to_effective_game(instance.game);
  const size_t iteration_count =
      to_count(instance.choices.find("iterations").value_or(default_iteration_count));
  return with_rising_precision(digits, [&] {
    MethodRun run{named_method};
    size_t next_measured_t = 0;
    run.parameters =
        run_method(named_method, instance, iteration_count, [&](size_t t, const Iterate& iterate) {
          if (t != next_measured_t && t != iteration_count) return true;
          next_measured_t = t + 1 + t / default_iteration_count * (1 + t / 2000);
          const auto compute_guarantee = [&](Player player) {
            return backed_up_values(game,
                                    make_one_sided_profile(player, iterate.policies[player]))[0];
          };
          const Vector V_x = compute_guarantee(Player::max);
          const Vector V_f = compute_guarantee(Player::min);
          const Vector gaps{gap(game, V_star, V_x), duality_gap(game, V_x, V_f),
                            duality_gap(game, backed_up_values(game, iterate.policies)[0], V_f)};
          require_digits(gaps, digits);
          run.steps.push_back({t, gaps[0], gaps[1], gaps[2]});
          if (t < iteration_count) return true;
          run.last_iterate = iterate;
          require_digits(Table{flatten_table(iterate.policies.max),
                               flatten_table(iterate.policies.min), iterate.value},
                         digits);
          return true;
        });
    return run;
  });
}

}  // namespace

std::vector<NamedMethod> get_methods(std::string_view paper_id) {
  std::vector<NamedMethod> methods;
  for (const Paper& paper : get_papers()) {
    if (to_lower_case(paper_id) != "all" && &paper != &get_paper(paper_id)) continue;
    for (const Method& method : paper.methods)
      methods.push_back({paper.id + "/" + method.name, &paper, &method});
  }
  return methods;
}

NamedMethod get_method(std::string_view id) {
  const std::vector<NamedMethod> methods = get_methods("all");
  const auto match = std::ranges::find(methods, to_lower_case(id), &NamedMethod::id);
  if (match != methods.end()) return *match;
  const auto method_ids = map_elements(methods, std::mem_fn(&NamedMethod::id));
  throw InputError(fmt::format("unknown algorithm id {}; choose from {}",
                               quote_unknown_name(id, method_ids), fmt::join(method_ids, ", ")));
}

Choices run_method(const NamedMethod& named_method, const Instance& instance,
                   size_t iteration_count,
                   const std::function<bool(size_t, const Iterate&)>& visit_iterate) {
  const auto& [id, paper, method] = named_method;
  Instance run_instance = instance;
  run_instance.game = to_effective_game(instance.game);
  run_instance.choices.set("iterations", iteration_count);
  if (run_instance.game.objective() != method->objective) {
    throw NotApplicable(
        fmt::format("the algorithm {} requires the {} objective; got a game with {}", id,
                    to_name(method->objective), describe_objective(instance.game)));
  }
  const Paper paper_without_recast{.id = paper->id, .parameters = paper->parameters};
  Experiment experiment(paper_without_recast, run_instance, false, 0, method->objective);
  experiment.get_parameter_or("iterations", iteration_count);
  const auto generate_iterate = method->start(experiment);
  for (size_t t = 0; t <= iteration_count && visit_iterate(t, generate_iterate()); ++t)
    report_progress("running " + id, t, iteration_count);
  return experiment.used_parameters();
}

void require_parameters_used(const Choices& specified_values, const Choices& used_values) {
  for (const auto& [name, value] : specified_values) {
    if (used_values.find(name)) continue;
    throw InputError(fmt::format(
        "no selected algorithm has the parameter {}; expected one of the parameters in use: {}",
        quote_text(name), format_choices(used_values)));
  }
}

AlgorithmComparison compare_algorithms(const Instance& instance,
                                       const std::vector<std::string>& ids, std::string_view paper,
                                       const Choices& choices, int digits) {
  const DefaultFloatScope float_scope;
  const Game game = to_effective_game(instance.game);
  std::vector<NamedMethod> methods = map_elements(ids, [&](const std::string& id) {
    return get_method(!id.contains('/') && !paper.empty() ? std::string(paper) + "/" + id : id);
  });
  if (ids.empty()) methods = get_methods(paper);
  if (ids.empty() && to_lower_case(paper) == "all") {
    std::erase_if(methods, [&](const NamedMethod& candidate) {
      return candidate.method->objective != game.objective() ||
             (candidate.method->is_one_sided && game.most_actions(Player::min) > 1);
    });
  }
  if (methods.empty()) {
    throw InputError(fmt::format(
        "paper {} has no algorithm for a game with {}; expected a paper with at least one",
        quote_text(paper), describe_objective(game)));
  }
  Instance run_instance = instance;
  run_instance.choices.update(choices);
  require_in_range({make_iterations_parameter()}, run_instance.choices);
  const PrecisionScope scope(compute_initial_precision(digits + 2));
  const Vector V_star = solve(game, digits + 2).value();
  AlgorithmComparison result{parallel_tabulate(methods.size(), 1, [&](size_t i) {
    return measure_method(methods[i], run_instance, V_star, digits);
  })};
  Choices used_values;
  for (const MethodRun& run : result.runs) used_values.update(run.parameters);
  require_parameters_used(choices, used_values);
  if (game.objective() != instance.game.objective())
    result.notes.push_back(format_equivalence_note(instance.game));
  return result;
}

}  // namespace nashcert
