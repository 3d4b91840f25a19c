// One segment of local search. It combines the steps of an evolution strategy with mutations that
// move to a vertex of the unit cube, copy coordinates, change the game's structure or resample
// parameters.

#include <algorithm>
#include <cmath>
#include <map>

#include "evolution_strategy.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/proofs_checks/local_search.hpp"
#include "nashcert/support/monitor.hpp"
#include "unit_cube_encoding.hpp"

namespace nashcert {
namespace {

using Point = std::vector<double>;
using Block = UnitCubeEncoding::Block;

/// Counts how often a mutation operator was tried, changed the score and improved it.
struct MutationStatistics {
  double trial_count = 0;
  double change_count = 0;
  double improvement_count = 0;

  bool is_ineffective() const { return trial_count >= 3 && change_count == 0; }
  double compute_selection_weight() const {
    return (improvement_count + 0.3) / (trial_count + 2) * (change_count + 0.1) /
           (trial_count + 0.1 + (trial_count == 0 ? 0 : 1));
  }
};

/// A hill climber that selects each mutation operator in proportion to its past success.
class LocalSearch {
 public:
  LocalSearch(const Claim& claim, const SearchOptions& options, SearchSegment segment)
      : claim_(claim), options_(options), segment_(std::move(segment)), random_(segment_.seed) {}

  SearchSegment run_segment() && {
    segment_.score = segment_.max_ratio = -1e300;
    Instance initial_instance = segment_.instance;
    if (segment_.step_count > 0) fill_missing_inputs(initial_instance);
    if (segment_.frozen_variables == SearchSegment::resampled_counts) {
      initial_instance.choices = generate_parameter_values(
          random_, claim_.space, get_search_parameters(claim_, options_.budget));
    }
    evaluate_candidate(std::move(initial_instance));
    if (segment_.step_count == 0 || segment_.score == -1e300) return std::move(segment_);
    reset_encoding();
    for (size_t step = 0; step < segment_.step_count && !is_finished(); ++step) {
      check_interrupt();
      apply_mutation(select_mutation());
    }
    return std::move(segment_);
  }

 private:
  /// The operators that act on the whole instance. An operator index below `gaussian_step` is a
  /// UnitCubeEncoding component, which mutate_component mutates.
  enum Mutation : size_t {
    gaussian_step = 1'000'000,
    momentum_step,
    contraction,
    structure_change,
    parameter_change
  };

  bool is_finished() const {
    return options_.continues_after_refutation ? segment_.max_ratio == 1e300 : segment_.is_refuted;
  }

  /// Samples policies if `instance` has none, and a value function if it has none. Those from
  /// Paper::propose_policies and Paper::propose_values are slow to compute and cannot be mutated.
  void fill_missing_inputs(Instance& instance) {
    if (instance.policies.max.empty() && instance.policies.min.empty()) {
      for (const Player player : both_players)
        instance.policies[player] = generate_policy(random_, instance.game, player, true);
    }
    if (instance.value.empty()) instance.value = generate_values(random_, instance.game);
  }

  /// Checks `instance`, and makes it the current instance if its score is not lower or it is the
  /// first refutation. Returns its score minus the previous score.
  double evaluate_candidate(Instance instance) {
    const Finding finding = check_at_low_precision(claim_, options_, instance);
    const bool is_refuted = is_refutation(finding.verdict);
    if (!finding.is_discarded) used_inputs_ = finding.used_inputs;
    const double score_gain = finding.search_score - segment_.score;
    if (finding.max_ratio > segment_.max_ratio) {
      segment_.max_ratio = finding.max_ratio;
      segment_.max_ratio_instance = instance;
    }
    if (score_gain >= 0 || (is_refuted && !segment_.is_refuted)) {
      segment_.instance = std::move(instance);
      segment_.score = finding.search_score;
      segment_.is_refuted = is_refuted;
    }
    return score_gain;
  }

  bool is_frozen(size_t component) const {
    if (component < UnitCubeEncoding::variables)
      return component == UnitCubeEncoding::discount &&
             segment_.frozen_variables == SearchSegment::discount;
    return segment_.frozen_variables >= SearchSegment::counts &&
           segment_.instance.variables[component - UnitCubeEncoding::variables].kind ==
               Variable::Kind::integer;
  }

  void reset_encoding() {
    encoding_.emplace(segment_.instance, claim_.space, used_inputs_.value);
    point_ = encoding_->initial_point();
    if (!strategy_ || strategy_->evolution_path().size() != point_.size())
      strategy_.emplace(point_.size());
    blocks_.clear();
    for (const Block& block : encoding_->blocks()) {
      if (!is_frozen(block.component)) blocks_[block.component].push_back(block);
    }
    matching_components_.clear();
    const auto get_shape = [](const Block& block) {
      return std::pair(block.size, block.is_distribution);
    };
    for (const auto& [first_component, first_blocks] : blocks_) {
      for (const auto& [second_component, second_blocks] : blocks_) {
        if (first_component >= UnitCubeEncoding::variables &&
            second_component >= UnitCubeEncoding::x && second_component < first_component &&
            std::ranges::equal(first_blocks, second_blocks, {}, get_shape, get_shape))
          matching_components_.emplace_back(first_component, second_component);
      }
    }
  }

  size_t select_mutation() {
    std::vector<size_t> mutations{gaussian_step, momentum_step, contraction, structure_change,
                                  parameter_change};
    std::vector<double> weights{2, has_momentum_ ? 3.0 : 0, matching_components_.empty() ? 0.0 : 1,
                                0.7, segment_.frozen_variables >= SearchSegment::counts ? 0 : 0.5};
    for (const auto& [component, blocks] : blocks_) {
      mutations.push_back(component);
      weights.push_back(std::sqrt(static_cast<double>(blocks.size())));
    }
    for (size_t i = 0; i < mutations.size(); ++i)
      weights[i] *= statistics_[mutations[i]].compute_selection_weight();
    const double total_weight = std::ranges::fold_left(weights, 0.0, std::plus());
    for (double& weight : weights) weight /= total_weight;
    return mutations[std::min(random_.draw_categorical(weights), mutations.size() - 1)];
  }

  void apply_mutation(size_t mutation) {
    double score_gain = 0;
    if (mutation == structure_change || mutation == parameter_change) {
      score_gain = evaluate_candidate(mutation == structure_change ? mutate_structure()
                                                                   : mutate_parameters());
      if (score_gain >= 0) reset_encoding();
    } else {
      Point candidate = point_;
      for (int attempt = 0; attempt < 5 && candidate == point_; ++attempt)
        candidate = mutate_point(mutation);
      const size_t variable_count = segment_.instance.variables.size();
      score_gain = evaluate_candidate(encoding_->decode_point(candidate).build_instance());
      if (mutation == gaussian_step) strategy_->adapt_step_size(score_gain >= 0);
      has_momentum_ = score_gain > 0 || (has_momentum_ && mutation != momentum_step);
      if (score_gain > 0)
        strategy_->update_covariance(
            tabulate(candidate.size(), [&](size_t i) { return candidate[i] - point_[i]; }));
      if (score_gain >= 0) point_ = std::move(candidate);
      if (segment_.instance.variables.size() != variable_count) reset_encoding();
    }
    MutationStatistics& statistics = statistics_[mutation];
    const bool is_changed = std::abs(score_gain) > 1e-12 * std::abs(segment_.score);
    statistics.trial_count += 1;
    statistics.change_count += is_changed ? 1 : 0;
    statistics.improvement_count += is_changed && score_gain > 0 ? 1 : 0;
  }

  Point mutate_point(size_t mutation) {
    Point candidate = point_;
    if (mutation == gaussian_step || mutation == momentum_step) {
      const Point step = mutation == momentum_step
                             ? strategy_->evolution_path()
                             : strategy_->sample_step(random_, sample_coordinate_weights());
      for (size_t i = 0; i < candidate.size(); ++i) candidate[i] += step[i];
    } else if (mutation == contraction) {
      contract_components(candidate);
    } else {
      mutate_component(blocks_.at(mutation), candidate);
    }
    for (double& z : candidate) z = std::clamp(z, 0.0, 1.0);
    return candidate;
  }

  /// Reduces the distance between two components of equal shape, since Lipschitz bounds are
  /// tightest on nearby points.
  void contract_components(Point& candidate) {
    const auto [first_component, second_component] =
        matching_components_[random_.draw_index(matching_components_.size())];
    const double contraction_rate = random_.draw_element({0.3, 0.6, 0.9});
    const double first_weight = random_.draw_element({0.0, 0.5, 1.0});
    for (size_t k = 0; k < blocks_[first_component].size(); ++k) {
      for (size_t i = 0; i < blocks_[first_component][k].size; ++i) {
        double& a = candidate[blocks_[first_component][k].offset + i];
        double& b = candidate[blocks_[second_component][k].offset + i];
        const double step = contraction_rate * (b - a);
        a += first_weight * step;
        b -= (1 - first_weight) * step;
      }
    }
  }

  /// Returns 1 for each coordinate to mutate and 0 for the others. Frozen and ineffective
  /// components are excluded. A block at a vertex is usually optimal, so it is included with
  /// probability 1/12.
  std::vector<double> sample_coordinate_weights() {
    std::vector<double> weights(point_.size());
    for (const auto& [component, blocks] : blocks_) {
      if (statistics_[component].is_ineffective()) continue;
      for (const Block& block : blocks) {
        const auto z = std::span(point_).subspan(block.offset, block.size);
        const bool is_vertex = block.is_distribution
                                   ? std::ranges::count_if(z, [](double w) { return w > 2e-3; }) < 2
                                   : z[0] <= 0 || z[0] >= 1;
        if (!is_vertex || random_.draw_one_in(12))
          std::fill_n(&weights[block.offset], block.size, 1);
      }
    }
    return weights;
  }

  /// Applies one random mutation to `blocks` within `candidate`: a move to a vertex, a Gaussian
  /// perturbation, or a copy of one block to another.
  void mutate_component(const std::vector<Block>& blocks, Point& candidate) {
    const auto get_span = [&](const Block& block) {
      return std::span(candidate).subspan(block.offset, block.size);
    };
    const auto move_to_vertex = [&](std::span<double> z, bool is_nearest) {
      const size_t vertex_index = is_nearest
                                      ? static_cast<size_t>(std::ranges::max_element(z) - z.begin())
                                      : random_.draw_index(z.size());
      const double scalar_value =
          is_nearest ? std::round(z[0]) : random_.draw_element({0.0, 1.0, 0.0, 1.0, 0.5});
      std::ranges::fill(z, 0);
      z[vertex_index] = z.size() == 1 ? scalar_value : 1;
    };
    const std::span<double> z = get_span(blocks[random_.draw_index(blocks.size())]);
    const std::span<double> other_z = get_span(blocks[random_.draw_index(blocks.size())]);
    const double step_size = 0.5 * std::exp2(-7 * random_.draw_uniform() * random_.draw_uniform());
    const size_t operator_index = random_.draw_index(blocks.size() > 1 ? 16 : 12);
    if (operator_index < 5) return move_to_vertex(z, operator_index == 0);
    if (operator_index < 12) {
      for (double& entry : z) entry += step_size * sample_approximate_normal(random_);
    } else if (operator_index < 14 && z.size() == other_z.size()) {
      // Equal blocks produce ties between rewards or probabilities.
      if (z.data() != other_z.data()) std::ranges::copy(other_z, z.begin());
    } else if (operator_index == 14) {
      for (const Block& block : blocks) move_to_vertex(get_span(block), true);
    } else {
      // All blocks equal to `z` take the same step, so that they remain equal.
      const Point previous_z(z.begin(), z.end());
      const Point step = tabulate(
          z.size(), [&](size_t) { return step_size * sample_approximate_normal(random_); });
      for (const Block& block : blocks) {
        if (std::ranges::equal(get_span(block), previous_z))
          std::ranges::transform(previous_z, step, get_span(block).begin(), std::plus());
      }
    }
  }

  Instance mutate_structure() {
    InstanceEditor editor(segment_.instance);
    const Game& game = segment_.instance.game;
    const auto s = static_cast<Index>(random_.draw_index(game.states()));
    const Player player = both_players.at(random_.draw_index(2));
    const size_t action_count = game.action_count(player, s);
    const size_t edit_index = random_.draw_index(8);
    if (edit_index == 0 && game.states() > 1) {
      editor.remove_state(s);
    } else if (edit_index <= 2 && game.states() < claim_.space.max_state_count) {
      editor.copy_state(s);
      Matrix<StateActionEntry>& entries =
          editor.draft.states[random_.draw_index(game.states())].entries;
      entries.begin()[random_.draw_index(entries.size())].successors = {
          {static_cast<Index>(game.states()), 1}};
    } else if (edit_index == 3 && action_count < claim_.space.get_action_limit(player)) {
      editor.copy_action(player, s, random_.draw_index(action_count));
    } else if (edit_index == 4 && game.setting().horizon) {
      editor.draft.setting.horizon = 1 + random_.draw_index(6);
    } else if (edit_index > 4 && action_count > 1) {
      editor.remove_action(player, s, random_.draw_index(action_count));
    } else {
      editor.equalise_stage_values();
    }
    if (encoding_->has_constant_value && !random_.draw_one_in(8)) editor.equalise_stage_values();
    return std::move(editor).build_instance();
  }

  /// Resamples all parameters or one of them, or scales one real parameter by a factor in [0.5, 2].
  Instance mutate_parameters() {
    Instance candidate = InstanceEditor(segment_.instance).build_instance();
    const ParameterList parameters = get_search_parameters(claim_, options_.budget);
    const Choices sampled_values = generate_parameter_values(random_, claim_.space, parameters);
    const bool resamples_all = random_.draw_one_in(3);
    const Parameter& parameter = parameters[random_.draw_index(parameters.size())];
    for (const auto& [name, value] : sampled_values) {
      if ((resamples_all || name == parameter.name) && candidate.choices.find(name))
        candidate.choices.set(name, value);
    }
    const std::optional<Real> previous_value = segment_.instance.choices.find(parameter.name);
    if (!resamples_all && previous_value && parameter.kind >= Parameter::Kind::number &&
        parameter.name != "budget") {
      const Real perturbed_value =
          rounded_to(*previous_value * ratio(random_.draw_integer(50, 200), 100), 4);
      if (parameter.is_in_range(perturbed_value))
        candidate.choices.set(parameter.name, perturbed_value);
    }
    return candidate;
  }

  const Claim& claim_;
  const SearchOptions& options_;
  SearchSegment segment_;
  Random random_;
  UsedInputs used_inputs_;
  std::optional<UnitCubeEncoding> encoding_;
  Point point_;
  std::optional<EvolutionStrategy> strategy_;
  bool has_momentum_ = false;
  /// The blocks of each component that is not frozen.
  std::map<size_t, std::vector<Block>> blocks_;
  /// The pairs of components whose blocks have the same shapes.
  std::vector<std::pair<size_t, size_t>> matching_components_;
  std::map<size_t, MutationStatistics> statistics_;
};

}  // namespace

Finding check_at_low_precision(const Claim& claim, const SearchOptions& options,
                               Instance& instance) {
  constexpr int low_precision_digits = 12;
  const Paper& paper = get_paper(claim.paper);
  for (const auto& [name, value] : options.fixed_values) {
    if (std::ranges::contains(paper.parameters, name, &Parameter::name))
      instance.choices.set(name, value);
    set_variable(instance.variables, {name, Variable::Kind::real, {{value}}});
  }
  Finding finding = check(claim, instance, {options.check.as_printed, low_precision_digits, true});
  instance.variables = finding.variables;
  return finding;
}

SearchSegment run_search_segment(const Claim& claim, const SearchOptions& options,
                                 SearchSegment segment) {
  return LocalSearch(claim, options, std::move(segment)).run_segment();
}

}  // namespace nashcert
