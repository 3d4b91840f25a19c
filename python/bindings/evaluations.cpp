// Binds the population quantities of a policy pair, and the command eval.

#include "bindings.hpp"
#include "nashcert/evaluation/policy_gradient.hpp"
#include "nashcert/io/game_file.hpp"

namespace nashcert::python {
namespace {

using IndexArray = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// An evaluation, with the corrections that were applied to its start distribution.
struct EvaluationState {
  LazyEvaluation evaluation;
  RoundingSummary start_rounding;

  int digits() const { return evaluation.options().digits; }
};

struct GradientState {
  PolicyGradient gradient;
  int digits;
};

template <class Function>
auto call_without_gil(const Function& function) {
  const GilReleaseScope gil_release;
  return function();
}

/// Computes `array`. Inside a claim, the float guard needs the enclosure of each entry.
nb::object read_lazy_array(const LazyArray& array, int digits) {
  return PythonClaimScope::is_active()
             ? to_midpoint_array(call_without_gil(array.to_enclosures), digits)
             : to_numpy_array(call_without_gil(array.to_floats));
}

/// Returns the exact entries of the NumPy `array`, or none if it is None.
Vector read_exact_entries(const char* name, nb::handle array) {
  if (array.is_none()) return {};
  return with_error_context(name, [&] {
    const NumpyArrayView numbers(array);
    return tabulate(nb::cast<size_t>(array.attr("size")),
                    [&](size_t i) { return Real(numbers.view().at(i).value); });
  });
}

nb::object read_named_array(const EvaluationState& state, std::string_view name) {
  const LazyEvaluation& evaluation = state.evaluation;
  const Player player = to_player(name.starts_with("max_"));
  if (name.ends_with("guarantee"))
    return to_midpoint_array(call_without_gil([&] { return evaluation.compute_guarantee(player); }),
                             state.digits());
  const auto select_array = [&] {
    if (name.ends_with("natural_gradient")) return evaluation.natural_gradient(player);
    if (name.ends_with("gradient")) return evaluation.gradient(player);
    if (name == "differential_value") return evaluation.differential_value();
    if (name == "visitation") return evaluation.visitation();
    if (name == "advantage") return evaluation.advantage();
    return name == "q" ? evaluation.q() : evaluation.value();
  };
  return read_lazy_array(select_array(), state.digits());
}

void bind_pair_evaluation(Module& module) {
  Class<EvaluationState>(module, "Evaluation")
      .def("__init__",
           [](EvaluationState* self, const Game& game, const InputPolicy& x, const InputPolicy& f,
              const TemperatureOptions& entropy_weights, bool includes_fisher, bool requires_exact,
              int digits, const OptionalString& start_text) {
             const TemperatureOptions weights = Answer().resolve_temperatures(entropy_weights);
             RoundingSummary rounding;
             const EvaluateOptions options{
                 weights.tau.value_or(0), includes_fisher,
                 requires_exact,          digits,
                 weights.max_tau,         parse_optional_start(game, start_text, rounding)};
             new (self) EvaluationState{{game, {x, f}, options}, rounding};
           })
      .def("compute_array", read_named_array)
      .def(
          "compute_gap_json",
          [](const EvaluationState& state, bool is_duality_gap) {
            return format_enclosure_json(is_duality_gap ? state.evaluation.compute_duality_gap()
                                                        : state.evaluation.compute_gap(),
                                         state.digits());
          },
          GilReleaseGuard())
      .def("compute_gae",
           [](const EvaluationState& state, bool is_max, const Real& lambda,
              const std::optional<nb::object>& critic) {
             return read_lazy_array(state.evaluation.compute_gae(
                                        to_player(is_max), lambda,
                                        read_exact_entries("critic", critic.value_or(nb::none()))),
                                    state.digits());
           })
      .def(
          "compute_surrogate",
          [](const EvaluationState& state, bool is_max, const InputPolicy& new_policy,
             const std::optional<Real>& clip) {
            return state.evaluation.compute_surrogate(to_player(is_max), new_policy, clip);
          },
          GilReleaseGuard())
      .def(
          "compute_kl",
          [](const EvaluationState& state, bool is_max, const InputPolicy& new_policy) {
            return state.evaluation.compute_kl(to_player(is_max), new_policy);
          },
          GilReleaseGuard())
      .def("compute_td_fixed_point",
           [](const EvaluationState& state, nb::handle features, size_t column_count,
              const Real& lambda, const OptionalString& weights_text) {
             const Game& game = state.evaluation.game();
             const Vector entries = read_exact_entries("features", features);
             const Matrix<Real> Phi(game.states(), column_count, [&](size_t s, size_t k) {
               return entries.at(s * column_count + k);
             });
             RoundingSummary rounding;
             const auto weights = with_error_context("state_weights", [&] {
               return parse_optional_start(game, weights_text, rounding);
             });
             return read_lazy_array(state.evaluation.compute_td_fixed_point(
                                        Phi, lambda, weights ? weights->probabilities : Vector()),
                                    state.digits());
           })
      .def("make_report", [](const EvaluationState& state) {
        RoundingSummary rounding = state.start_rounding;
        const auto evaluation = std::make_shared<const Evaluation>(
            call_without_gil([&] { return state.evaluation.to_evaluation(rounding); }));
        return make_eval_report(state.evaluation.game(), evaluation, rounding);
      });
}

void bind_policy_gradient(Module& module) {
  Class<Jacobian>(module, "Jacobian")
      .def_static("from_features",
                  [](const Game& game, bool is_max) {
                    return make_jacobian(Features(game, to_player(is_max)));
                  })
      .def_static("from_dense",
                  [](nb::handle entries, size_t parameter_count) {
                    return make_jacobian(NumpyArrayView(entries).view(), parameter_count);
                  })
      .def_static(
          "from_sparse", [](nb::handle entries, size_t parameter_count,
                            const IndexArray& row_offsets, const IndexArray& column_indices) {
            return make_jacobian(NumpyArrayView(entries).view(), parameter_count,
                                 SparseRows{{row_offsets.data(), row_offsets.size()},
                                            {column_indices.data(), column_indices.size()}});
          });
  Class<GradientState>(module, "PolicyGradient")
      .def("__init__",
           [](GradientState* self, const EvaluationState& state, bool is_max,
              std::optional<Jacobian> jacobian, const Real& damping) {
             new (self)
                 GradientState{{state.evaluation, to_player(is_max), std::move(jacobian), damping},
                               state.digits()};
           })
      .def_prop_ro("parameter_count",
                   [](const GradientState& state) { return state.gradient.parameter_count(); })
      .def("compute_gradient",
           [](const GradientState& state) {
             return read_lazy_array(state.gradient.gradient(), state.digits);
           })
      .def("compute_fisher",
           [](const GradientState& state) {
             return read_lazy_array(state.gradient.fisher(), state.digits);
           })
      .def("compute_natural_gradient",
           [](const GradientState& state) {
             return read_lazy_array(state.gradient.natural_gradient(), state.digits);
           })
      .def("multiply_fisher",
           [](const GradientState& state, nb::handle vector) {
             return read_lazy_array(
                 state.gradient.multiply_fisher(read_exact_entries("vector", vector)),
                 state.digits);
           })
      .def(
          "compute_approximation_error",
          [](const GradientState& state) { return state.gradient.compute_approximation_error(); },
          GilReleaseGuard());
}

}  // namespace

void bind_evaluations(Module& module) {
  bind_pair_evaluation(module);
  bind_policy_gradient(module);
}

}  // namespace nashcert::python
