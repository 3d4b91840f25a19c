// Binds the commands solve and verify.

#include "bindings.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/io/answer.hpp"

namespace nashcert::python {
namespace {

nb::object to_probability_array(const std::vector<Fraction>& probabilities) {
  return to_numpy_array(map_elements(probabilities, [](const Fraction& p) {
    // Never round a positive probability to 0: without a discount, values depend on the support.
    const double min_probability = p.numerator > 0 ? std::numeric_limits<double>::denorm_min() : 0;
    const double float_probability =
        std::max(approximate_quotient(p.numerator, p.denominator), min_probability);
    if (PythonClaimScope::is_active()) record_float_conversion(float_probability, Real(p));
    return float_probability;
  }));
}

/// Returns the midpoint of the bounds at state `s`, or an infinity if both bounds equal it. Returns
/// NaN if the bounds are more than 10^-digits apart, or are finite but overflow float64.
double compute_value_entry(const SolutionData& solution, size_t s, int digits) {
  const Fraction& lower_bound = solution.lower[s];
  const Fraction& upper_bound = solution.upper[s];
  constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();
  if (lower_bound.is_infinite() || upper_bound.is_infinite())
    return solution.is_exact(s) ? to_extended_real(lower_bound).estimate() : quiet_nan;
  if (!solution.shortfall.empty() &&
      surely_less(negative_power_of_ten(digits), Real(upper_bound) - Real(lower_bound)))
    return quiet_nan;
  const double midpoint = approximate_quotient(lower_bound.numerator, lower_bound.denominator) / 2 +
                          approximate_quotient(upper_bound.numerator, upper_bound.denominator) / 2;
  if (PythonClaimScope::is_active())
    record_float_conversion(midpoint, Real::hull(Real(lower_bound), Real(upper_bound)));
  return std::isfinite(midpoint) ? midpoint : quiet_nan;
}

}  // namespace

void bind_solutions(Module& module) {
  const auto make_bounds_getter = [](std::vector<Fraction> SolutionData::* member) {
    return [member](const SolutionData& solution) {
      return map_elements(solution.*member, to_python_fraction);
    };
  };
  Class<SolutionData>(module, "Solution")
      .def("get_values",
           [](const SolutionData& solution, int digits) {
             return to_numpy_array(tabulate(solution.lower.size(), [&](size_t s) {
               return compute_value_entry(solution, s, digits);
             }));
           })
      .def("get_exact_policy",
           [](const SolutionData& solution, bool is_max) {
             return map_elements(solution.probabilities[to_player(is_max)],
                                 [](const Fraction& p) { return Real(p); });
           })
      .def("get_policy",
           [](const SolutionData& solution, bool is_max) {
             return to_probability_array(solution.probabilities[to_player(is_max)]);
           })
      .def("at_step", &SolutionData::at_step, GilReleaseGuard())
      .def_ro("termination_message", &SolutionData::shortfall)
      .def("get_methods",
           [](const SolutionData& solution) {
             return map_elements(solution.methods, [](const MethodCount& method) {
               return std::pair(method.name, method.count);
             });
           })
      .def("get_lower_bounds", make_bounds_getter(&SolutionData::lower))
      .def("get_upper_bounds", make_bounds_getter(&SolutionData::upper));
  module.def(
      "solve_game",
      [](const Game& game, int digits, bool requires_exact,
         const TemperatureOptions& entropy_weights) {
        return std::make_shared<SolutionData>(
            solve(game, entropy_weights.to_temperatures(), digits, requires_exact).data());
      },
      GilReleaseGuard());
  module.def("make_solve_report", [](const Game& game, std::shared_ptr<SolutionData> solution,
                                     int digits, bool prints_exact_values) {
    return make_solve_report(game, std::move(solution), digits, prints_exact_values);
  });
  module.def(
      "parse_solution",
      [](const Game& game, std::string text) {
        return std::make_shared<SolutionData>(
            read_solution(game, Json::parse(to_utf8_text(std::move(text)))));
      },
      GilReleaseGuard());
  module.def(
      "verify_solution",
      [](const Game& input_game, const Game& solved_game, const SolutionData& solution) {
        if (&input_game.setting() == &solved_game.setting())
          return make_verify_report(input_game, verify(input_game, solution),
                                    solution.temperatures);
        const Provenance provenance(solved_game);
        const ReadOptions options = provenance.get_objective_options(input_game);
        const Game game = with_overrides(input_game, options);
        const std::optional<Violation> mismatch = provenance.find_mismatch(game);
        return make_verify_report(game, mismatch ? mismatch : verify(game, solution),
                                  solution.temperatures, options.solution_options);
      },
      GilReleaseGuard());
  module.def(
      "verify_json",
      [](const Game& input_game, std::string text) {
        const Json document = Json::parse(to_utf8_text(std::move(text)));
        const ReadOptions options = Provenance(document).get_objective_options(input_game);
        const Game game = with_overrides(input_game, options);
        return make_verify_report(game, verify(game, document),
                                  read_temperatures(document).to_temperatures(),
                                  options.solution_options);
      },
      GilReleaseGuard());
}

}  // namespace nashcert::python
