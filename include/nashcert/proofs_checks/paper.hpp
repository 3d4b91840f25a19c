/// @file
/// The description of a paper and the registry of papers; docs/adding-a-claim.md has a tutorial.

#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "nashcert/proofs_checks/claim.hpp"
#include "nashcert/proofs_checks/parameter.hpp"
#include "nashcert/proofs_checks/plot.hpp"

namespace nashcert {

/// An instance transformed to satisfy a paper's assumptions.
struct RecastInstance {
  /// The transformed instance.
  Instance instance;
  /// One sentence for each transformation.
  std::vector<std::string> notes;
};

/// The parameter values with which the claims were checked.
struct ParameterSummary {
  /// The values, grouped by their key in the JSON report.
  std::vector<std::pair<std::string, Choices>> groups;
  /// The same values as a sentence for the text report.
  std::string description;
};

/// Measurements of another program's outer loop, in the units of the original game.
struct OuterLoopMeasurement {
  /// The optimality gap, the two step errors and the theorem's bound at one outer iteration.
  struct Step {
    /// The optimality gap of the max player's policy.
    Real gap;
    /// The mean absolute error of the greedy (policy improvement) step, weighted by Game::sigma.
    Real greedy_error;
    /// The mean absolute error of the iteration (policy evaluation) step, weighted by Game::sigma.
    Real iteration_error;
    /// The theorem's upper bound on `gap`.
    Real bound;
  };

  /// The measurements of each outer iteration, in order.
  std::vector<Step> steps;
  /// The name of the theorem that gives the bound.
  std::string theorem;
  /// The verdict of that theorem over all steps.
  Verdict verdict = Verdict::not_applicable;
  /// The one-based index of the first step that violates the bound, if any.
  std::optional<size_t> first_violation_index;
};

/// One iterate of an algorithm.
struct Iterate {
  /// Both policies. In a finite-horizon game, they have a row for each step and state.
  PerPlayer<Policy> policies;
  /// The value estimate, which is empty if the algorithm has none.
  Vector value;
};

/// An algorithm that the commands `run` and `compare` accept under the id `PAPER/NAME`, where PAPER
/// is Paper::id and NAME is `name`.
struct Method {
  /// The algorithm's name within its paper.
  std::string name;
  /// A short description of the algorithm for users.
  std::string description;
  /// Creates a generator that returns iterate 0, 1, 2, ... on successive calls. Paper::recast is
  /// not applied to the game. Parameters must be read with Experiment::get_parameter_or.
  std::function<std::function<Iterate()>(Experiment&)> start;
  /// The objective of the games that the algorithm accepts.
  Objective objective = Objective::discounted;
  /// Whether only the max player learns, against the instance's min policy or the uniform one.
  bool is_one_sided = false;
  /// Whether the algorithm rounds values and breaks ties, so that its policies are not unique.
  bool is_rounded = false;
};

/// Rescales the rewards to [0, 1] and replaces termination by an absorbing state, as most papers
/// assume. It is suitable as Paper::recast.
/// @param instance An instance with a discounted game. Its value is clipped to the new range.
/// @return The transformed instance, with a note for each change.
RecastInstance recast_to_unit_rewards(const Instance& instance);

/// A paper's claims, parameters and algorithms. Only `id` and `claims` are required.
struct Paper {
  /// An algorithm that groups some of the paper's claims.
  struct Algorithm {
    /// The name that Claim::algorithm refers to.
    std::string name;
    /// The heading of the algorithm's claims in the manual.
    std::string heading;
  };

  /// A unique lower-case identifier, such as "zhao-2021".
  std::string id;
  /// The introduction of the paper's page in the manual, in Markdown.
  std::string introduction;
  /// The groups of claims. The first is the default of Claim::algorithm.
  std::vector<Algorithm> algorithms;
  /// The declarations of the numeric parameters that the claims and algorithms read.
  ParameterList parameters;
  /// The statements to check.
  Claims claims;
  /// The edition of the paper that the printed forms refer to. It is reported with each erratum.
  std::string printed_version;
  /// The path of the paper's errata page.
  std::string errata_page;
  /// The introductory text that the errata page adds to `printed_version`.
  std::string errata_preface;

  /// The algorithms that can be run and compared.
  std::vector<Method> methods;

  /// Transforms an instance to satisfy the paper's assumptions. If null, instances are unchanged.
  std::function<RecastInstance(const Instance&)> recast;
  /// Generates the policies on which universally quantified claims are checked if the instance has
  /// none. If null, random policies are sampled.
  std::function<std::vector<ProbePolicies>(Experiment&, const std::string& algorithm)>
      propose_policies;
  /// Generates the value functions on which universally quantified claims are checked if the
  /// instance has none. If null, random ones are sampled.
  std::function<std::vector<ProbeValue>(Experiment&)> propose_values;
  /// Returns the largest k + d that claims pass to Concentrability::C.
  std::function<size_t(Experiment&)> get_concentrability_depth;
  /// Returns the parameter values that one claim uses instead of the user-specified ones.
  std::function<Choices(const Claim&, Experiment&)> get_parameter_overrides;
  /// Summarises the parameters of a check. If null, each specified or default value is listed.
  std::function<ParameterSummary(Experiment&, const Claims&)> summarise_parameters;
  /// Creates the figures of the `check` report.
  std::function<Figures(Experiment&)> make_figures;
  /// Measures a trace of the max player's policies and values, for the command `compare`.
  std::function<OuterLoopMeasurement(const Game&, const std::vector<Policy>&, const Table& values,
                                     int digits)>
      measure_outer_loop;
};

/// Adds a paper to the registry. It is not thread-safe, so call it before any work starts.
/// @param paper The paper. A `seed` parameter is added if it has none.
/// @return The registered paper, which stays valid until the program exits.
/// @throws InputError If the paper's id or a claim's id is invalid or duplicated, or if a claim has
/// no `check`.
const Paper& register_paper(Paper paper);

/// Returns the built-in papers, followed by those that the program has registered.
const std::deque<Paper>& get_papers();

/// Looks up a registered paper.
/// @param id The paper's id in any letter case, or empty for the first paper.
/// @return The registered paper.
/// @throws InputError If no paper has `id`.
const Paper& get_paper(std::string_view id = {});

/// Returns the parameter declarations of all papers, with one entry for each name.
ParameterList get_all_parameters();

/// Validates parameter names against the declarations of all papers.
/// @param choices The parameter values to validate.
/// @throws InputError If no paper declares one of the names.
void require_declared_parameters(const Choices& choices);

/// Returns the result of `NAME_paper()` for each directory `proofs_checks/NAME`. The build
/// generates the definition.
std::vector<Paper> make_built_in_papers();

}  // namespace nashcert
