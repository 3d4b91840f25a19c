// Binds the inputs, variables and assertions of a claim's case.

#include "case.hpp"

#include "nashcert/io/game_file.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/setting.hpp"

namespace nashcert::python {
namespace {

/// Returns the instance of `claim_case`, with its declared variables, as a JSON replay document.
std::string to_replay_json(const Case& claim_case) {
  Instance instance = claim_case.experiment().instance();
  instance.variables = claim_case.experiment().variables();
  return to_json_text({instance});
}

void bind_case_inputs(Class<Case>& case_class) {
  case_class.def_prop_ro("game", [](const Case& claim_case) { return claim_case.game(); })
      .def("get_policies",
           [](const Case& claim_case) {
             claim_case.accessed_inputs().policies = true;
             const auto [x, f] = claim_case.experiment().get_policy_pair();
             return std::pair(x, f);
           })
      .def("with_game", &Case::with_game)
      .def("get_value_function",
           [](const Case& claim_case) {
             claim_case.accessed_inputs().value = true;
             return claim_case.experiment().values().back().v;
           })
      .def("get_parameter",
           [](const Case& claim_case, const std::string& name) {
             claim_case.accessed_inputs().parameters = true;
             return claim_case.experiment().parameter(name);
           })
      .def("get_parameters",
           [](const Case& claim_case) {
             claim_case.accessed_inputs().parameters = true;
             const Parameters parameters = parameters_of(claim_case.experiment());
             return std::tuple(parameters.outer, parameters.steps, parameters.greedy_steps,
                               step_size(claim_case.game(), parameters), parameters.tau);
           })
      .def("get_real_variable",
           [](const Case& claim_case, const std::string& name, const Real& low, const Real& high) {
             return claim_case.experiment().real(name, low, high);
           })
      .def("get_integer_variable",
           [](const Case& claim_case, const std::string& name, long low, long high) {
             return claim_case.experiment().integer(name, low, high);
           })
      .def("get_vector_variable",
           [](const Case& claim_case, const std::string& name, size_t size, const Real& low,
              const Real& high) { return claim_case.experiment().vector(name, size, low, high); })
      .def("get_policy_variable",
           [](const Case& claim_case, const std::string& name, bool is_max, bool is_positive) {
             return claim_case.experiment().policy(name, to_player(is_max), is_positive);
           });
}

}  // namespace

std::function<void(Experiment&, Evidence&)> wrap_python_claim(nb::object function) {
  return [callable = make_gil_safe_handle(std::move(function))](Experiment& experiment,
                                                                Evidence& evidence) {
    const nb::gil_scoped_acquire gil;
    // Clear a pending KeyboardInterrupt, which would abort the claim's Python code. The search has
    // recorded the interrupt, and raises it after storing its result.
    if (UninterruptibleScope::is_active() && PyErr_CheckSignals() != 0) PyErr_Clear();
    const PythonClaimScope claim_scope;
    const nb::object python_case = nb::cast(Case(experiment, evidence));
    Case& native_case = nb::cast<Case&>(python_case);
    try {
      const PythonCallScope call_scope;
      (*callable)(python_case);
      evidence.set_used_inputs(native_case.accessed_inputs());
      native_case.invalidate();
    } catch (nb::python_error& error) {
      native_case.invalidate();
      rethrow_as_cpp_exception(error);
    }
  };
}

void bind_case(Module& module) {
  Class<Case> case_class(module, "Case");
  case_class
      .def("assert_at_most",
           [](const Case& claim_case, const Real& lhs, const Real& rhs,
              const std::optional<Real>& trivial_bound, std::string label) {
             claim_case.evidence().at(std::move(label)).at_most(lhs, rhs, trivial_bound);
           })
      .def("assert_equal",
           [](const Case& claim_case, const Real& lhs, const Real& rhs, std::string label) {
             claim_case.evidence().at(std::move(label)).equal(lhs, rhs);
           })
      .def("assert_in_expectation",
           [](const Case& claim_case, const Vector& samples, const Real& max_sample,
              const Real& bound, std::string label) {
             claim_case.evidence().at(std::move(label)).in_expectation(samples, max_sample, bound);
           })
      .def("needs_source_location",
           [](const Case& claim_case) { return claim_case.evidence().needs_source_location(); })
      .def("set_source_location",
           [](const Case& claim_case, std::string source_location) {
             claim_case.evidence().set_source_location(std::move(source_location));
           })
      .def("discard_if_on_boundary",
           [](const Case& claim_case) { claim_case.experiment().discard_if_on_boundary(); })
      .def("to_replay_json", to_replay_json);
  bind_case_inputs(case_class);
  bind_case_quantities(case_class);
}

}  // namespace nashcert::python
