// Registers Zhao, Tian, Lee and Du (2021): its claims, parameters, methods and figures.

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "nashcert/game/paper_form.hpp"
#include "nashcert/proofs_checks/race.hpp"
#include "nashcert/zhao/online_constants.hpp"
#include "nashcert/zhao/setting.hpp"
#include "nashcert/zhao/work.hpp"

namespace nashcert {

// The build lists the files claims/NAME.cpp, each of which defines NAME_claims().
#define NASHCERT_CLAIM_FILE(name) Claims name##_claims();
#include "zhao-2021/claim_files.inc"
#undef NASHCERT_CLAIM_FILE

namespace {

/// Returns a key that orders the claims without `is_detail` first, and theorems first within each
/// group. The first number in an id compares numerically, so eq-9 precedes eq-9-range and eq-20.
auto make_sort_key(const Claim& claim) {
  const size_t number_begin = std::min(claim.id.find_first_of("0123456789"), claim.id.size());
  const size_t number_end =
      std::min(claim.id.find_first_not_of("0123456789", number_begin), claim.id.size());
  return std::tuple(claim.is_detail, !claim.id.starts_with("theorem-"),
                    claim.id.substr(0, number_begin), number_end - number_begin, claim.id);
}

Claims collect_claims() {
  Claims claims;
#define NASHCERT_CLAIM_FILE(name) claims.append_range(name##_claims());
#include "zhao-2021/claim_files.inc"
#undef NASHCERT_CLAIM_FILE
  for (Claim& claim : claims) {
    // Most claims run Algorithm 1, which makes each local search step expensive.
    claim.space.local_search_steps_per_case = 0.5;
    claim.is_detail = !(claim.id.starts_with("theorem-") || claim.id.starts_with("lemma-")) ||
                      std::ranges::count(claim.id, '-') > 1;
  }
  std::ranges::sort(claims, {}, make_sort_key);
  return claims;
}

/// Returns the eta that an entropy or online claim requires, if the instance specifies a different
/// eta. Returns an empty list otherwise.
Choices get_eta_override(const Claim& claim, Experiment& experiment) {
  const Game& game = experiment.game();
  const Parameters parameters = parameters_of(experiment);
  if (!parameters.eta || (claim.algorithm != "entropy" && claim.algorithm != "online")) return {};
  const Real required_eta = claim.algorithm == "entropy"
                                ? (1 - game.gamma()) / parameters.tau
                                : OnlineConstants(game, {{game, Player::max}, {game, Player::min}},
                                                  get_online_parameters(experiment))
                                      .eta;
  return surely_equal(required_eta, *parameters.eta) ? Choices() : Choices{{"eta", required_eta}};
}

ParameterSummary summarise_counts(Experiment& experiment, const Claims& claims) {
  const auto format_counts = [](const Parameters& parameters) {
    return fmt::format(
        "K = {} outer iterations, each with T = {} natural policy gradient (NPG) steps and T' = {} "
        "self-play steps",
        parameters.outer, parameters.steps, parameters.greedy_steps);
  };
  const Parameters population_parameters = parameters_of(experiment);
  const Parameters online_parameters = get_online_parameters(experiment);
  const bool has_online_claim = std::ranges::contains(claims, "online", &Claim::algorithm);
  return {{{"parameters", population_parameters.to_values()},
           {"online_parameters", online_parameters.to_values()}},
          "Unless a claim lists other values, any run of Algorithm 1 has " +
              format_counts(population_parameters) +
              (has_online_claim ? ". Any run of the sample-based Algorithm 3 has " +
                                      format_counts(online_parameters) +
                                      ". Some rows take their inputs from a run of Algorithm 1."
                                : ".")};
}

std::function<Iterate()> make_outer_iterate_generator(Experiment& experiment) {
  const Game& game = experiment.game();
  Parameters parameters = parameters_of(experiment);
  parameters.outer = to_count(experiment.get_parameter_or("iterations", default_iteration_count));
  // These calls record the values as used, so that the report lists them.
  experiment.get_parameter_or("steps", parameters.steps);
  experiment.get_parameter_or("greedy_steps", parameters.greedy_steps);
  experiment.get_parameter_or("eta", step_size(game, parameters));
  const PaperForm form(game);
  const Arithmetic arithmetic =
      is_float64_sufficient(form.game) ? Arithmetic::rounded : Arithmetic::enclosed;
  std::vector<Iterate> iterates{
      {make_uniform_policies(game), form.to_original_values(Vector(form.game.states()))}};
  for (OuterStep& outer_step :
       run_population_npg(form.game, Algorithm::population, parameters, {}, arithmetic)) {
    outer_step.x.resize(game.states());
    outer_step.f.resize(game.states());
    iterates.push_back({{outer_step.x, outer_step.f}, form.to_original_values(outer_step.value)});
  }
  return [iterates, k = size_t{0}]() mutable { return iterates.at(k++); };
}

}  // namespace

Paper zhao_2021_paper() {
  return {
      .id = "zhao-2021",
      .introduction =
          "This page states the claims of Zhao, Tian, Lee and Du, \"Provably Efficient Policy "
          "Gradient Methods for Two-Player Zero-Sum Markov Games\". A claim is one checkable "
          "statement, and each claim appears here in its corrected form. In every claim, `x` is "
          "the max player's policy, `f` is the min player's policy, `gamma` is the discount, and "
          "`V^*` is the value of the game. Every claim assumes that the rewards lie in [0, 1] and "
          "that the game never terminates. [Errata](errata.md) says what the paper prints instead, "
          "[From the paper to the code](paper-to-code.md) lists the claims in the paper's order, "
          "and [the campaign](campaign.md) shows how tight each bound is. The paper's "
          "[notation](../proofs_checks/zhao-2021/notation.md) has a page of its own.",
      .algorithms = {{"population", "Basic results and the population algorithm"},
                     {"entropy", "Entropy regularisation"},
                     {"online", "The online algorithm"}},
      .parameters = get_declared_parameters(),
      .claims = collect_claims(),
      .printed_version =
          "\"As printed\" refers to a machine transcription of an early preprint of the paper. An "
          "error may come from the transcription, and the published version (AISTATS 2022) "
          "corrects some of the errors.",
      .errata_page = "docs/errata.md",
      .errata_preface =
          "We compared the preprint with only part of the published version's main body, and with "
          "none of its appendix. No counterexample search has refuted the corrected form of any of "
          "the paper's three theorems.",
      .methods = {{"npg",
                   "Algorithm 1 (two-player natural policy gradient) in float64. One iteration is "
                   "one outer iteration, which has `T'` self-play steps and `T` natural policy "
                   "gradient steps.",
                   make_outer_iterate_generator, Objective::discounted, false, true}},
      .recast = recast_to_unit_rewards,
      .propose_policies = make_probe_policies,
      .propose_values = make_probe_values,
      .get_concentrability_depth =
          [](Experiment& experiment) {
            return std::max(parameters_of(experiment).outer,
                            get_online_parameters(experiment).outer) +
                   1;
          },
      .get_parameter_overrides = get_eta_override,
      .summarise_parameters = summarise_counts,
      .make_figures = make_algorithm_1_figures,
      .measure_outer_loop = measure_outer_steps};
}

}  // namespace nashcert
