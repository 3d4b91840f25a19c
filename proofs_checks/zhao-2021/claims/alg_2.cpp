// Checks each round of Algorithm 2 against its recursion (the claim alg-2), and each player's
// regret against the bound of Eq. 20 and 21.

#include "nashcert/game/builder.hpp"
#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// One player's strategy f_t, loss l_t, secondary iterate g_t and mixed iterate g'_t. l_t is A'x_t
/// for the min player and -A f_t for the max player, even if `descending_max_player` is set.
struct Round {
  Vector f;
  Vector loss;
  Vector g;
  Vector g_prime;
};

struct SelfPlayRecord {
  std::string label;
  /// The T' rounds, followed by an entry that has only f and the loss of round T' + 1.
  PerPlayer<std::vector<Round>> rounds;
};

PerPlayer<std::vector<Round>> record_rounds(const Matrix<Real>& A, size_t round_count,
                                            const Real& L, const Errata& errata) {
  PerPlayer<std::vector<Round>> rounds;
  observe_self_play(
      A, round_count, L, errata.to_self_play_variant(),
      [&](const PerPlayer<OptimisticLearner>& learners) {
        const PerPlayer<Vector> losses{-1 * (A * learners.min.strategy()),
                                       learners.max.strategy() * A};
        for (const Player player : both_players) {
          if (!rounds[player].empty()) {
            rounds[player].back().g = learners[player].get_secondary_iterate();
            rounds[player].back().g_prime = learners[player].get_mixed_iterate();
          }
          rounds[player].push_back({learners[player].strategy(), losses[player], {}, {}});
        }
        return true;
      });
  return rounds;
}

const std::vector<SelfPlayRecord>& get_self_play_records(Experiment& experiment,
                                                         const Errata& errata = {}) {
  return experiment.cached(make_cache_key(errata), [&] {
    const Game& game = experiment.game();
    const auto& [label, v] = experiment.values().back();
    const size_t round_count = parameters_of(experiment).greedy_steps;
    const size_t max_record_count =
        round_count <= 10'000 ? std::min<size_t>(experiment.scale_count_to_game_size(6), 3) : 1;
    std::vector<SelfPlayRecord> records;
    for (size_t s = 0; s < game.states() && records.size() < max_record_count; ++s) {
      const bool has_multiple_actions = game.row_count(s) * game.column_count(s) > 1;
      if (!has_multiple_actions && (!records.empty() || s + 1 < game.states())) continue;
      records.push_back({label + ", " + format_state_location(game.state_name(s)),
                         record_rounds(build_stage_matrix(game, s, v, {}), round_count,
                                       game.effective_horizon(), errata)});
      for (const Player player : both_players)
        require_digits(records.back().rounds[player].back().f, experiment.digits());
    }
    return records;
  });
}

/// Returns Lemma 5's step sizes eta_t for t = 1 .. T' + 1. They are recomputed from the losses in
/// `rounds`, independently of the learner.
Vector compute_adaptive_step_sizes(const std::vector<Round>& rounds, const Real& L) {
  const Real max_step_size = 1 / (1 + 10 * square(L));
  const Real numerator = log(rounds[0].f.size() * square(rounds.size() - 1));
  Real Z;
  Real previous_sqrt_Z;
  return tabulate(rounds.size(), [&](size_t t) {
    if (t > 1) Z += square(sup_norm(rounds[t - 1].loss - rounds[t - 2].loss));
    const Real sqrt_Z = sqrt(clip_to_nonnegative_range(Z));
    const Real root_sum = sqrt_Z + std::exchange(previous_sqrt_Z, sqrt_Z);
    return surely_at_most(max_step_size * root_sum, numerator) || numerator.is_zero()
               ? max_step_size
               : numerator / max(root_sum, numerator / max_step_size);
  });
}

/// Returns the distribution proportional to p exp(-eta loss).
Vector apply_multiplicative_update(const Vector& p, const Real& eta, const Vector& loss) {
  const Vector weights = tabulate(p.size(), [&](size_t i) { return p[i] * exp(-eta * loss[i]); });
  return (1 / sum(weights)) * weights;
}

void check_alg_2(Experiment& experiment, Evidence& evidence) {
  const auto compare_entries = [&](const Vector& lhs, const Vector& rhs) {
    for (size_t i = 0; i < lhs.size(); ++i) evidence.equal(lhs[i], rhs[i]);
  };
  const Real beta = 1 / square(parameters_of(experiment).greedy_steps);
  for (const SelfPlayRecord& record : get_self_play_records(experiment)) {
    for (const Player player : both_players) {
      const std::vector<Round>& rounds = record.rounds[player];
      const Vector eta = compute_adaptive_step_sizes(rounds, experiment.game().effective_horizon());
      const Vector uniform_strategy = make_uniform_distribution(rounds[0].f.size());
      evidence.at("the " + std::string(to_name(player)) + " player, " + record.label);
      compare_entries(rounds[0].f, uniform_strategy);
      for (size_t t = 0; t + 1 < rounds.size(); ++t) {
        const Round& current_round = rounds[t];
        compare_entries(current_round.g, apply_multiplicative_update(
                                             t == 0 ? uniform_strategy : rounds[t - 1].g_prime,
                                             eta[t], current_round.loss));
        compare_entries(current_round.g_prime,
                        (1 - beta) * current_round.g + beta * uniform_strategy);
        compare_entries(
            rounds[t + 1].f,
            apply_multiplicative_update(current_round.g_prime, eta[t + 1], current_round.loss));
      }
    }
  }
}

void check_player_regret(Player player, Experiment& experiment, Evidence& evidence) {
  const Errata errata =
      get_active_errata(experiment, {.descending_max_player = player == Player::max});
  const size_t round_count = parameters_of(experiment).greedy_steps;
  const Real L = experiment.game().effective_horizon();
  for (const SelfPlayRecord& record : get_self_play_records(experiment, errata)) {
    const std::vector<Round>& rounds = record.rounds[player];
    const Vector eta = compute_adaptive_step_sizes(rounds, L);
    const size_t n = rounds[0].f.size();
    Vector regret(n);
    Real bound = log(n * square(round_count)) / eta[0] + 1;
    for (size_t t = 0; t < round_count; ++t) {
      const Round& current_round = rounds[t];
      const Vector previous_g_prime = t == 0 ? make_uniform_distribution(n) : rounds[t - 1].g_prime;
      regret = regret + Vector(n, dot(current_round.f, current_round.loss)) - current_round.loss;
      if (t > 0)
        bound += sup_norm(current_round.loss - rounds[t - 1].loss) *
                 l1_norm(current_round.g - current_round.f);
      bound -= (square(l1_norm(current_round.g_prime - current_round.f)) +
                square(l1_norm(previous_g_prime - current_round.f))) /
               (2 * eta[t]);
    }
    evidence.at(record.label).at_most(max_of(regret), bound, L * round_count);
  }
}

}  // namespace

Claims alg_2_claims() {
  const SearchSpace long_run_space{.max_state_count = 2, .count_limits = {{"greedy_steps", 500}}};
  return {
      {.id = "alg-2",
       .title = "Update rule of Algorithm 2",
       .reference = "Algorithm 2, Section 4",
       .statement = append_notation(
           "At step `t` of `T'` self-play steps on a payoff matrix `A`, the min player plays `f_t` "
           "and observes the loss vector `l_t = A'x_t`. The min player then computes `g_t ~ "
           "g'_{t-1} exp(-eta_t l_t)`, `g'_t = (1 - beta) g_t + beta/n` and `f_{t+1} ~ g'_t "
           "exp(-eta_{t+1} l_t)`. The vectors `f_1` and `g'_0` are uniform. The max player applies "
           "the same updates to the loss vector `l_t = -A f_t`.",
           {"`g_t` and `g'_t` are auxiliary strategies, `n` is the player's number of actions, "
            "`beta = 1/T'^2` is the mixing weight, and `eta_t` is Lemma 5's adaptive step size.",
            notation::proportional, notation::transpose}),
       .erratum =
           "Algorithm 2 initialises the strategies `f_0` and `x_0`, but its first step plays `f_1` "
           "and `x_1`, which it never defines. The correction makes all four strategies uniform.",
       .space = {.count_limits = {{"greedy_steps", 100}}},
       .check = check_alg_2},
      {.id = "alg-2-sign",
       .title = "Max player's regret in Algorithm 2",
       .reference = "Algorithm 2 and Eq. 8, Section 4",
       .statement =
           append_notation("Let both of the max player's updates in Algorithm 2 multiply its "
                           "strategy by `exp(+eta A f)`, where `A` is the payoff matrix and `eta` "
                           "is the step size. Then the max player's regret (Eq. 8) obeys the bound "
                           "that the claim eq-20 states for the min player.",
                           {"The regret is the total payoff of the best fixed action minus the "
                            "total payoff that the player received."}),
       .erratum =
           "Algorithm 2 prints the factor `exp(-eta A f)` in both of the max player's updates, "
           "where `A f` is the vector of that player's payoffs and `eta` is the step size. With "
           "this sign, the max player minimises its payoff. The correction is `exp(+eta A f)`. The "
           "published version has the same wrong sign, and Algorithm 4 has the right sign.",
       .has_printed_form = true,
       .space = long_run_space,
       .check = std::bind_front(check_player_regret, Player::max)},
      {.id = "eq-20",
       .title = "Min player's regret in Algorithm 2",
       .aliases = {"eq-21"},
       .reference = "Eq. 20 and 21, Appendix B",
       .statement =
           append_notation("Over `T'` self-play steps of Algorithm 2 on a payoff matrix `A`, the "
                           "min player's regret against the best fixed action is at most `ln(n "
                           "T'^2)/eta_1 + 1 + sum_t ||l_t - l_{t-1}||_inf ||g_t - f_t||_1 - sum_t "
                           "(||g'_t - f_t||_1^2 + ||g'_{t-1} - f_t||_1^2)/(2 eta_t)`.",
                           {"At step `t`, `f_t` is the min player's strategy, `l_t = A'x_t` is its "
                            "loss vector, `g_t` and `g'_t` are its auxiliary strategies (see "
                            "alg-2), and `eta_t` is its step size.",
                            "`n` is the min player's number of actions.", notation::transpose}),
       .erratum = "The last norm of Eq. 21 is printed without its square. Eq. 20 evaluates the "
                  "gradient of the payoff at the wrong arguments, and that gradient should be the "
                  "min player's loss vector `A'x_t`.",
       .space = long_run_space,
       .check = std::bind_front(check_player_regret, Player::min)}};
}

}  // namespace nashcert
