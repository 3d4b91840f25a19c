#include "normal_form_game.hpp"

#include <fmt/format.h>

#include "nashcert/game/builder.hpp"
#include "nashcert/support/error.hpp"
#include "row_player.hpp"

namespace nashcert {

Game make_normal_form_game(Matrix<Fraction> payoffs, PerPlayer<ActionDetails> details,
                           GameSetting setting, const ReadOptions& options) {
  const size_t row_count = payoffs.row_count();
  const size_t column_count = payoffs.column_count();
  GameBuilder builder;
  builder.add_state("s0", row_count, column_count, std::move(details));
  for (const auto& [option_name, is_set] : {std::pair{"discount", options.discount.has_value()},
                                            {"horizon", options.horizon.has_value()},
                                            {"average", options.average},
                                            {"rho", options.rho.has_value()},
                                            {"sigma", options.sigma.has_value()},
                                            {"ending", options.missing_mass_terminates}}) {
    // An option copied from a solution file is accepted, so that the solution can be verified.
    if (!is_set || options.solution_options.contains(option_name)) continue;
    throw InputError(
        fmt::format("--{} has no effect on a {}x{} payoff matrix, which terminates after one step; "
                    "omit the option. If the file lists transitions, it needs a header such as "
                    "state,action,next_state,probability,reward",
                    option_name, row_count, column_count));
  }
  const Outcome termination_outcome{termination_state, {{1, 1}}};
  for (Fraction& payoff : payoffs) builder.add_entry(std::move(payoff), {&termination_outcome, 1});
  return apply_row_player(std::move(builder).build_game(std::move(setting)), options);
}

bool are_default_labels(const std::vector<std::string>& labels) {
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != std::to_string(i)) return false;
  }
  return true;
}

}  // namespace nashcert
