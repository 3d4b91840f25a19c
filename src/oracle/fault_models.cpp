#include "fault_models.hpp"

#include <algorithm>

#include "float_game.hpp"

namespace nashcert {
namespace {

class FaultModelBuilder {
 public:
  FaultModelBuilder(const Game& game, const OracleRequest& request)
      : game_(game),
        request_(request),
        row_count_(game.most_actions(Player::max)),
        column_count_(game.most_actions(Player::min)) {}

  /// Returns the fault models of the cause `cause_id`.
  std::vector<FaultModel> build_models(std::string_view cause_id) && {
    models_ = build_estimator_fault_models(cause_id, game_, request_);
    if (cause_id == "horizon-off-by-one") add_off_by_one_horizons();
    if (cause_id == "terminal-ignored") add_ignored_terminal_values();
    if (cause_id == "steps-reversed" && game_.steps() > 1) add_model(game_).reverses_steps = true;
    if (cause_id == "fake-discount") add_spurious_discounts();
    if (cause_id == "missing-discount") add_missing_discount();
    // The remaining models edit only the first step's entries, so they need a stationary game.
    if (game_.is_time_dependent()) return std::move(models_);
    if (cause_id == "players-swapped") add_swapped_player_models();
    if (cause_id == "sign-flipped") add_flipped_sign_models();
    if (cause_id == "transposed-transitions") add_transposed_transitions();
    if (cause_id == "transposed-q" && is_square()) add_model(game_).transposes_q = true;
    if (cause_id == "continued-after-end") add_ignored_termination();
    if (cause_id == "ended-at-self-loop") add_terminating_self_loops();
    if (cause_id == "small-transitions-dropped") add_dropped_transitions();
    if (cause_id == "other-start") add_start_distribution_models();
    if (cause_id == "padded-actions") add_padded_actions();
    if (cause_id == "entropy-ignored") add_ignored_entropy();
    // max(-u, -v) = -min(u, v), so negating both the rewards and the result exchanges min and max.
    if (cause_id == "clip-on-wrong-side" && request_.estimator.clip)
      add_model(scale_rewards(-1)).value_factor = -1;
    if (game_.is_discounted()) {
      if (cause_id == "normalised-values") add_model(scale_rewards(1 - game_.gamma()));
      if (cause_id == "unnormalised-visitation")
        add_model(game_).visitation_factor = 1 - game_.gamma();
      if (cause_id == "pure-strategies" && is_optimisation_task(request_.task))
        add_model(game_).uses_pure_strategies = true;
    }
    if (request_.task == Task::optimistic_mirror_descent) {
      if (cause_id == "max-player-descends")
        add_model(game_).request.self_play_variant.max_player_descends = true;
      if (cause_id == "last-iterate")
        add_model(game_).request.self_play_variant.returns_last_iterate = true;
    }
    return std::move(models_);
  }

 private:
  void add_swapped_player_models() {
    // The row player minimises: the value is minus that of the game with negated rewards.
    if (is_optimisation_task(request_.task)) add_model(scale_rewards(-1)).value_factor = -1;
    if (!is_square() || request_.task == Task::best_response) return;
    const bool is_npg_step =
        request_.task == Task::npg_step || request_.task == Task::entropy_npg_step;
    if (is_optimisation_task(request_.task)) {
      add_model(game_).swaps_policies = true;
    } else if (!is_npg_step || surely_less(0, min_of(flatten_table(request_.policies.max)))) {
      PerPlayer<Policy>& policies = add_model(game_).request.policies;
      std::swap(policies.max, policies.min);
    }
    add_model(transpose_actions(true));
  }

  void add_flipped_sign_models() {
    add_model(game_).value_factor = -1;
    add_model(scale_rewards(-1));
  }

  void add_transposed_transitions() {
    if (is_rectangular() && game_.is_discounted()) add_swapped_source_and_target();
    if (is_square()) add_model(transpose_actions(false));
  }

  void add_missing_discount() {
    if (game_.is_discounted()) add_model(game_).gamma = 1;
    if (game_.setting().horizon && surely_less(game_.gamma(), 1))
      add_model(with_discount(game_, 1));
  }

  void add_spurious_discounts() {
    if (game_.setting().average || !surely_equal(game_.gamma(), 1)) return;
    for (const long effective_horizon : {10, 20, 100, 1'000, 10'000})
      add_model(with_discount(game_, 1 - ratio(1, effective_horizon)));
  }

  void add_off_by_one_horizons() {
    if (!game_.setting().horizon) return;
    for (const size_t step_count : {game_.steps() - 1, game_.steps() + 1}) {
      if (step_count == 0 || (game_.is_time_dependent() && step_count > game_.steps())) continue;
      GameSetting setting = game_.setting();
      setting.horizon = step_count;
      if (game_.is_time_dependent()) setting.later_step_data.pop_back();
      add_model(game_.with_setting(std::move(setting)));
    }
  }

  void add_ignored_terminal_values() {
    if (!game_.setting().horizon || game_.data().terminal_values.empty()) return;
    add_model(edit_entries(0, [](size_t, FloatEntry&) {}));
  }

  void add_ignored_termination() {
    if (!game_.data().can_terminate) return;
    for (const bool restarts : {false, true}) {
      add_model(edit_entries(1, [&](size_t s, FloatEntry& entry) {
        entry.add_transition(static_cast<Index>(restarts ? 0 : s),
                             std::exchange(entry.termination_probability, 0));
      }));
    }
  }

  /// Adds models in which every self-loop terminates, or only those of probability 1.
  void add_terminating_self_loops() {
    bool has_self_loop = false;
    for (Index s = 0; s < game_.states() && !has_self_loop; ++s)
      has_self_loop = std::ranges::contains(game_.successors(s), s);
    if (!has_self_loop) return;
    for (const double min_probability : {0.0, 1.0}) {
      add_model(edit_entries(1, [&](size_t s, FloatEntry& entry) {
        for (size_t i = 0; i < entry.successors.size(); ++i) {
          if (entry.successors[i] == s && entry.probabilities[i] >= min_probability)
            entry.termination_probability += std::exchange(entry.probabilities[i], 0);
        }
      }));
    }
  }

  /// Adds models that drop the probabilities below a cutoff. The dropped mass is either added to
  /// the termination probability or removed by renormalisation.
  void add_dropped_transitions() {
    std::ptrdiff_t previous_dropped_count = 0;
    for (const double cutoff : {1e-12, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3}) {
      const auto dropped_count = std::ranges::count_if(game_.data().float_probability,
                                                       [&](double p) { return p < cutoff; });
      if (std::exchange(previous_dropped_count, dropped_count) == dropped_count) continue;
      for (const bool renormalises : {false, true}) {
        add_model(edit_entries(1, [&](size_t, FloatEntry& entry) {
          double dropped_mass = 0;
          for (double& p : entry.probabilities)
            dropped_mass += p < cutoff ? std::exchange(p, 0) : 0;
          const double scale = renormalises ? 1 / (1 - dropped_mass) : 1;
          for (double& p : entry.probabilities) p *= scale;
          entry.termination_probability = renormalises
                                              ? entry.termination_probability * scale
                                              : entry.termination_probability + dropped_mass;
        }));
      }
    }
  }

  void add_start_distribution_models() {
    if (request_.start.empty()) return;
    for (const Vector& start :
         {game_.rho(), game_.sigma(), make_uniform_distribution(game_.states())}) {
      if (!std::ranges::equal(start, request_.start, surely_equal))
        add_model(game_).request.start = start;
    }
  }

  void add_padded_actions() {
    if (is_rectangular()) return;
    for (const bool is_self_loop : {false, true}) {
      const auto fill_entry = [&](size_t s, size_t a, size_t b, FloatEntry& entry) {
        if (a < game_.row_count(s) && b < game_.column_count(s))
          return entry.load_from_game(game_, game_.state_action_index(s, a, b));
        if (is_self_loop) entry.add_transition(static_cast<Index>(s), 1);
        entry.termination_probability = is_self_loop ? 0 : 1;
      };
      PerPlayer<Policy>& policies =
          add_model(rebuild_game(game_, true, 1, fill_entry)).request.policies;
      for (Vector& x : policies.max) x.resize(row_count_);
      for (Vector& f : policies.min) f.resize(column_count_);
    }
  }

  void add_ignored_entropy() {
    if (!request_.tau.is_zero()) add_model(game_).request.tau = 0;
    if (request_.get_temperatures().max.is_zero()) return;
    add_model(game_).request.max_tau = 0;
    OracleRequest& unregularised_request = add_model(game_).request;
    unregularised_request.max_tau = unregularised_request.tau = 0;
  }

  /// Appends a model and returns it for editing. If `game` is nullopt, the edits are discarded.
  FaultModel& add_model(const std::optional<Game>& game) {
    return game ? models_.emplace_back(*game, request_) : discarded_model_;
  }

  bool is_rectangular() const {
    return game_.data().state_action_count() == game_.states() * row_count_ * column_count_;
  }

  bool is_square() const {
    return game_.data().action_offsets.max == game_.data().action_offsets.min;
  }

  template <class EntryEditor>
  std::optional<Game> edit_entries(const Real& terminal_factor,
                                   const EntryEditor& edit_entry) const {
    return rebuild_game(game_, false, terminal_factor,
                        [&](size_t s, size_t a, size_t b, FloatEntry& entry) {
                          entry.load_from_game(game_, game_.state_action_index(s, a, b));
                          edit_entry(s, entry);
                        });
  }

  std::optional<Game> scale_rewards(const Real& factor) const {
    return edit_entries(factor, [multiplier = factor.estimate()](size_t, FloatEntry& entry) {
      entry.reward *= multiplier;
    });
  }

  /// Swaps the two action axes of the rewards if `transposes_rewards`, and else of the transitions.
  std::optional<Game> transpose_actions(bool transposes_rewards) const {
    return rebuild_game(game_, false, 1, [&](size_t s, size_t a, size_t b, FloatEntry& entry) {
      const size_t index = game_.state_action_index(s, a, b);
      const size_t transposed_index = game_.state_action_index(s, b, a);
      entry.load_from_game(game_, transposes_rewards ? index : transposed_index);
      entry.reward = game_.data().float_reward[transposes_rewards ? transposed_index : index];
    });
  }

  /// Adds a model in which the source and successor axes of P are swapped. If the largest row sum m
  /// then exceeds 1, P is divided by m and gamma is multiplied by m.
  void add_swapped_source_and_target() {
    const GameData& data = game_.data();
    const size_t joint_action_count = row_count_ * column_count_;
    SparseMatrix<double> P{data.state_action_count(), data.transition_offsets, data.next_state,
                           data.float_probability};
    for (size_t index = 0; index < data.state_action_count(); ++index) {
      for (size_t i = P.row_offsets[index]; i < P.row_offsets[index + 1]; ++i)
        P.column_indices[i] = static_cast<Index>(P.column_indices[i] * joint_action_count +
                                                 index % joint_action_count);
    }
    P = P.transpose();
    const FloatVector row_sums = tabulate(data.state_action_count(), [&](size_t index) {
      return summarise_row(std::span(P.values).subspan(P.row_offsets[index], P.row_length(index)))
          .sum;
    });
    const double max_row_sum = std::max(1.0, std::ranges::max(row_sums));
    std::optional<Game> swapped_game =
        rebuild_game(game_, false, 1, [&](size_t s, size_t a, size_t b, FloatEntry& entry) {
          const size_t index = game_.state_action_index(s, a, b);
          P.for_each_in_row(index, [&](Index source, double p) {
            entry.successors.push_back(static_cast<Index>(source / joint_action_count));
            entry.probabilities.push_back(p / max_row_sum);
          });
          entry.reward = data.float_reward[index];
          entry.termination_probability = 1 - row_sums[index] / max_row_sum;
        });
    const Real gamma = Real(to_shortest_decimal(max_row_sum).value) * game_.gamma();
    if (swapped_game && surely_less(gamma, 1)) swapped_game = with_discount(*swapped_game, gamma);
    add_model(swapped_game).gamma = gamma;
  }

  const Game& game_;
  const OracleRequest& request_;
  size_t row_count_;
  size_t column_count_;
  std::vector<FaultModel> models_;
  FaultModel discarded_model_{game_, request_};
};

}  // namespace

Game with_discount(const Game& game, const Real& gamma) {
  GameSetting setting = game.setting();
  setting.discount = gamma;
  return game.with_setting(std::move(setting));
}

std::vector<FaultModel> build_fault_models(std::string_view cause_id, const Game& game,
                                           const OracleRequest& request) {
  return FaultModelBuilder(game, request).build_models(cause_id);
}

}  // namespace nashcert
