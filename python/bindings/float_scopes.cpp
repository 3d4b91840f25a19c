// Binds the floating-point and precision scopes as context managers for the Python package.

#include "bindings.hpp"

namespace nashcert::python {
namespace {

template <class Scope>
struct ScopeHolder {
  std::optional<Scope> scope;
};

template <class Scope>
void bind_context_manager(nb::module_& module, const char* name) {
  using Holder = ScopeHolder<Scope>;
  nb::class_<Holder>(module, name)
      .def(nb::init<>())
      .def("__enter__", [](Holder& holder) { holder.scope.emplace(); })
      .def("__exit__", [](Holder& holder, const nb::args&) { holder.scope.reset(); });
}

struct PrecisionScopeHolder {
  long bits;
  std::optional<PrecisionScope> scope;
};

}  // namespace

void bind_float_scopes(nb::module_& module) {
  bind_context_manager<DefaultFloatScope>(module, "DefaultFloatScope");
  bind_context_manager<CallbackFloatScope>(module, "CallbackFloatScope");
  nb::class_<PrecisionScopeHolder>(module, "PrecisionScope")
      .def("__init__",
           [](PrecisionScopeHolder* self, long bits) { new (self) PrecisionScopeHolder{bits, {}}; })
      .def("__enter__", [](PrecisionScopeHolder& holder) { holder.scope.emplace(holder.bits); })
      .def("__exit__", [](PrecisionScopeHolder& holder, const nb::args&) { holder.scope.reset(); });
}

}  // namespace nashcert::python
