// Binds policies and the command exploitability.

#include <fmt/format.h>

#include "bindings.hpp"

namespace nashcert::python {
namespace {

template <class Float>
using FloatArray = nb::ndarray<const Float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Returns the entries of a float64 `array`, or those of a float32 one as the doubles with the same
/// shortest decimals. Returns nullopt for any other dtype.
std::optional<std::vector<double>> try_read_floats(nb::handle array) {
  if (FloatArray<double> float64_array; nb::try_cast(array, float64_array, false))
    return std::vector(float64_array.data(), float64_array.data() + float64_array.size());
  if (FloatArray<float> float32_array; nb::try_cast(array, float32_array, false))
    return map_elements(std::span(float32_array.data(), float32_array.size()),
                        widen_preserving_decimal);
  return std::nullopt;
}

InputPolicy read_input_policy(const Game& game, bool is_max, nb::handle array, bool are_logits,
                              double sum_tolerance) {
  const Player player = to_player(is_max);
  if (array.is_none()) return make_input_policy(game, player, make_uniform_policy(game, player));
  std::optional<std::vector<double>> floats = try_read_floats(array);
  if (are_logits && !floats) {
    throw InputError(
        fmt::format("{}_policy must have the dtype float32 or float64 if logits=True; got {}",
                    to_name(player), nb::cast<std::string>(array.attr("dtype").attr("name"))));
  }
  if (are_logits) return make_policy_from_logits(game, player, std::move(*floats));
  if (auto policy =
          floats ? make_policy_from_floats(game, player, *floats, sum_tolerance) : std::nullopt)
    return std::move(*policy);
  nb::dict arrays;
  arrays[get_quantity_name(get_policy_quantity(player))] = array;
  const Answer answer = parse_quantity_arrays(game, arrays);
  return make_input_policy(game, player, answer.get_policy(game, player), answer.rounding);
}

/// The result of exploitability, with the arguments that its gaps and report require.
struct ExploitabilityState {
  Game game;
  InputPolicies policies;
  int digits;
  std::shared_ptr<const Exploitability> result;

  const Guarantee& get_guarantee(bool is_max) const {
    const std::optional<Guarantee>& guarantee = result->guarantees[to_player(is_max)];
    if (!guarantee) {
      throw InputError(fmt::format("{}_policy is None; pass it to compute its guarantee",
                                   to_name(to_player(is_max))));
    }
    return *guarantee;
  }
};

void bind_exploitability(Module& module) {
  Class<ExploitabilityState>(module, "Exploitability")
      .def(
          "__init__",
          [](ExploitabilityState* self, const Game& game, const std::optional<InputPolicy>& x,
             const std::optional<InputPolicy>& f, int digits) {
            InputPolicies policies{x, f};
            auto result = std::make_shared<Exploitability>(exploitability(game, policies, digits));
            new (self) ExploitabilityState{game, std::move(policies), digits, std::move(result)};
          },
          GilReleaseGuard())
      .def_prop_ro("termination_message",
                   [](const ExploitabilityState& state) { return state.result->shortfall(); })
      .def("get_guarantee",
           [](const ExploitabilityState& state, bool is_max) {
             return to_midpoint_array(state.get_guarantee(is_max).value, state.digits);
           })
      .def("get_best_response",
           [](const ExploitabilityState& state, bool is_max) {
             const std::vector<Index>& response = state.get_guarantee(is_max).response;
             return to_numpy_array({response.begin(), response.end()});
           })
      .def("get_duality_gap_json",
           [](const ExploitabilityState& state) {
             return format_enclosure_json(state.result->duality_gap.value_or(0), state.digits);
           })
      .def(
          "compute_gap_json",
          [](const ExploitabilityState& state, bool is_max, const SolutionData& optimal_solution) {
            return format_enclosure_json(
                compute_optimality_gap(state.game, to_player(is_max),
                                       state.get_guarantee(is_max).value, optimal_solution.value(),
                                       state.digits),
                state.digits);
          },
          GilReleaseGuard())
      .def("make_report", [](const ExploitabilityState& state) {
        return make_exploitability_report(state.game, state.result, state.policies, state.digits);
      });
}

}  // namespace

std::string format_enclosure_json(const Real& x, int digits) {
  return write_to_string([&](Output& out) { JsonWriter(out, digits).write_value(x); });
}

nb::object to_midpoint_array(const Vector& v, int digits) {
  return to_numpy_array(map_elements(v, [&](const Real& x) { return to_array_entry(x, digits); }));
}

void bind_policies(Module& module) {
  Class<InputPolicy>(module, "Policy")
      .def_static("from_array", read_input_policy, nb::arg("game"), nb::arg("is_max"),
                  nb::arg("array").none(), nb::arg("are_logits"), nb::arg("sum_tolerance"))
      .def("get_probabilities", [](const InputPolicy& policy) {
        return to_numpy_array(std::vector(policy.float_probabilities));
      });
  bind_exploitability(module);
}

}  // namespace nashcert::python
