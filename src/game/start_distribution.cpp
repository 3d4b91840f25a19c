#include "nashcert/game/start_distribution.hpp"

#include <algorithm>

namespace nashcert {

StartDistribution get_default_start_distribution(const Game& game) {
  const GameSetting& setting = game.setting();
  if (!setting.sigma.empty()) return {"sigma", setting.sigma};
  return {setting.rho.empty() ? "uniform" : "rho", game.rho()};
}

StartDistribution make_start_distribution(const Game& game, Vector probabilities) {
  require_state_distribution("start", probabilities, game.states());
  const auto matches_distribution = [&](const Vector& candidate) {
    return std::ranges::equal(probabilities, candidate, surely_equal);
  };
  const char* name = matches_distribution(game.setting().sigma)                       ? "sigma"
                     : matches_distribution(game.setting().rho)                       ? "rho"
                     : matches_distribution(make_uniform_distribution(game.states())) ? "uniform"
                                                                                      : "given";
  return {name, std::move(probabilities)};
}

std::string describe_start_distribution(const StartDistribution& start) {
  const bool is_named = start.name == "rho" || start.name == "sigma";
  return "The visitation and the gradients are computed with the initial state drawn from " +
         (is_named ? "the start distribution " + start.name
                   : "the " + start.name + " distribution") +
         ".";
}

}  // namespace nashcert
