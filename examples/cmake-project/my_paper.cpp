#include <nashcert/equilibrium/shapley.hpp>
#include <nashcert/report/reports.hpp>

using namespace nashcert;

int main() {
  const auto check_contraction = [](Experiment& experiment, Evidence& evidence) {
    const Game& game = experiment.game();
    const Vector& V_star = experiment.optimal_value();
    for (const auto& [label, v] : experiment.values()) {
      evidence.at(label).at_most(sup_norm(bellman_optimal(game, v) - V_star),
                                 experiment.parameter("factor") * sup_norm(v - V_star));
    }
  };
  register_paper({
      .id = "my-paper",
      .parameters = {{.name = "factor",
                      .help = "The contraction factor to test",
                      .kind = Parameter::Kind::positive_number,
                      .usual = ratio(1, 2)}},
      .claims = {{.id = "shrinks",
                  .title = "Contraction of Shapley's operator",
                  .statement = "For every value function `v`, Shapley's operator `T` satisfies "
                               "`||T v - V^*|| <= factor ||v - V^*||` in the sup norm.",
                  .check = check_contraction}},
  });
  const SearchResult result = falsify(claim_named("my-paper/shrinks"), {});
  Output out(stdout);
  write_terminal(out, falsify_report({result}, {}).page(false), false);
  out.flush();
}
