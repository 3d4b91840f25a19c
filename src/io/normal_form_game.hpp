#pragma once

#include "nashcert/io/game_file.hpp"

namespace nashcert {

/// Builds the game of `payoffs`, which has the single state s0 and terminates after one step.
/// Throws InputError if `options` sets discount, horizon, average, rho, sigma or ending, which have
/// no effect on such a game, unless that option is listed in options.solution_options.
Game make_normal_form_game(Matrix<Fraction> payoffs, PerPlayer<ActionDetails> details,
                           GameSetting setting, const ReadOptions& options);

/// Returns true if `labels` is "0", "1", ..., the default names of actions.
bool are_default_labels(const std::vector<std::string>& labels);

}  // namespace nashcert
