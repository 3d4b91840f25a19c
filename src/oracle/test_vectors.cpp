// The document of test vectors that write_test_vectors produces.

#include "nashcert/oracle/protocol.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

void write_expected_answer(JsonWriter& json, const Problem& problem, int digits) {
  const Game& game = problem.instance.game;
  const OracleRequest request = problem.to_request();
  ReferenceSolution reference(game, request, digits);
  for (const Quantity quantity :
       get_requested_quantities(problem.task, request.estimator.player.value_or(Player::min))) {
    const Table& table = reference.get_table(quantity);
    if (has_single_row(quantity)) {
      json.write_key(get_quantity_name(quantity));
      quantity == Quantity::td_fixed_point ? json.write_value(table[0])
                                           : json.write_value(table[0][0]);
      continue;
    }
    // An optimal policy is not unique, so its key marks it as an example.
    const bool is_example = is_optimisation_task(problem.task) && is_policy(quantity);
    json.write_key((is_example ? "an_optimal_" : "") + std::string(get_quantity_name(quantity)))
        .write_array(game.states(), [&](size_t s) {
          if (quantity == Quantity::value || quantity == Quantity::visitation)
            return json.write_value(table[s][0]);
          if (quantity != Quantity::q) return json.write_value(table[s]);
          json.write_value(Matrix<Real>(
              game.row_count(s), game.column_count(s),
              [&](size_t a, size_t b) { return table[s][a * game.column_count(s) + b]; }));
        });
  }
  if (!game.setting().horizon) return;
  const Vector step_values =
      flatten_table(reference.compute_step_tables(Quantity::value, game.steps()));
  json.write_key("steps").write_array(game.steps(), [&](size_t h) {
    json.write_object([&] {
      json.write_key("value").write_array(
          game.states(), [&](size_t s) { json.write_value(step_values[h * game.states() + s]); });
    });
  });
}

}  // namespace

void write_test_vectors(Output& out, const std::vector<Task>& tasks, std::uint64_t seed,
                        size_t case_count, int digits) {
  const DefaultFloatScope float_scope;
  JsonWriter json(out, digits);
  json.write_object([&] {
    json.write_member("format", "nashcert-vectors/1");
    json.write_member("seed", seed);
    json.write_member("digits", digits);
    json.write_key("vectors").write_array(tasks.size() * case_count, [&](size_t i) {
      report_progress("writing vectors", i, tasks.size() * case_count);
      const Problem problem =
          generate_conformance_problem(tasks[i / case_count], seed, i % case_count);
      json.write_object([&] {
        write_request(json, problem);
        json.write_key("expected").write_object([&] {
          write_expected_answer(json, problem, digits);
        });
      });
    });
  });
}

}  // namespace nashcert
