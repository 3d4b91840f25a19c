#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace {

/// The caller's floating-point modes while this thread is inside a DefaultFloatScope. It is empty
/// outside any such scope, and during a callback.
thread_local std::optional<femode_t> thread_caller_modes;

// fegetmode covers the SSE control register too, which fegetround does not read.
femode_t get_current_float_modes() {
  femode_t modes{};
  fegetmode(&modes);
  return modes;
}

}  // namespace

femode_t get_caller_float_modes() {
  return thread_caller_modes ? *thread_caller_modes : get_current_float_modes();
}

DefaultFloatScope::DefaultFloatScope()
    : previous_modes_(get_current_float_modes()), is_outermost_(!thread_caller_modes) {
  if (is_outermost_) thread_caller_modes = previous_modes_;
  fesetmode(FE_DFL_MODE);
}

DefaultFloatScope::DefaultFloatScope(const femode_t& caller_modes) : DefaultFloatScope() {
  if (!is_outermost_) return;
  thread_caller_modes = caller_modes;
  keeps_callback_modes_ = false;
}

DefaultFloatScope::~DefaultFloatScope() {
  if (is_outermost_ && keeps_callback_modes_) previous_modes_ = get_caller_float_modes();
  if (is_outermost_) thread_caller_modes.reset();
  fesetmode(&previous_modes_);
}

std::optional<DefaultFloatScope> open_float_scope_if_needed() {
  if (thread_caller_modes) return std::nullopt;
  return std::optional<DefaultFloatScope>(std::in_place);
}

CallbackFloatScope::CallbackFloatScope() : is_inside_library_(thread_caller_modes.has_value()) {
  if (!is_inside_library_) return;
  fesetmode(&*thread_caller_modes);
  thread_caller_modes.reset();
}

CallbackFloatScope::~CallbackFloatScope() {
  if (!is_inside_library_) return;
  thread_caller_modes = get_current_float_modes();
  fesetmode(FE_DFL_MODE);
}

}  // namespace nashcert
