#include "bindings.hpp"

NB_MODULE(_core, unguarded_module) {
  namespace python = nashcert::python;
  python::bind_float_scopes(unguarded_module);
  auto module = nanobind::borrow<python::Module>(unguarded_module);
  python::bind_exceptions_and_reports(module);
  python::bind_threads(module);
  python::bind_numbers(module);
  python::bind_real(module);
  python::bind_toolbox(module);
  python::bind_games(module);
  python::bind_solutions(module);
  python::bind_policies(module);
  python::bind_evaluations(module);
  python::bind_oracle(module);
  python::bind_samples(module);
  python::bind_zhao(module);
  python::bind_case(module);
  python::bind_claims(module);
  python::bind_searches(module);
}
