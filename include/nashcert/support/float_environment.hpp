/// @file
/// Scopes that manage the floating-point control modes.
///
/// The modes are the rounding direction, flush-to-zero, denormals-are-zero and the exception
/// masks. The library's rounding-error bounds assume their default values.

#pragma once

#include <cfenv>
#include <optional>

namespace nashcert {

/// Reads the floating-point modes of the code that called into the library on this thread.
/// @return The saved modes inside a DefaultFloatScope, and the current modes otherwise.
femode_t get_caller_float_modes();

/// Sets the default modes on this thread, and restores the previous ones at the end of the scope.
/// PrecisionScope, each parallel task, and every public function that computes in floating point
/// construct a DefaultFloatScope.
class DefaultFloatScope {
 public:
  /// Sets the default modes. The outermost scope also records the current modes for callbacks.
  DefaultFloatScope();
  /// Opens the scope of a parallel task.
  /// @param caller_modes The modes for the task's callbacks, from get_caller_float_modes().
  explicit DefaultFloatScope(const femode_t& caller_modes);
  DefaultFloatScope(const DefaultFloatScope&) = delete;
  DefaultFloatScope& operator=(const DefaultFloatScope&) = delete;
  /// Restores the previous modes. If a callback changed the modes, the outermost scope keeps that
  /// change, unless it is the scope of a parallel task.
  ~DefaultFloatScope();

 private:
  femode_t previous_modes_{};
  bool is_outermost_;
  /// Whether a mode change made by a callback persists after the scope ends.
  bool keeps_callback_modes_ = true;
};

/// Opens a DefaultFloatScope unless this thread is inside one. A scope costs tens of nanoseconds,
/// so a public function that the library also calls for each entry of a game uses this one instead.
/// @return The scope, or std::nullopt if one is already open.
std::optional<DefaultFloatScope> open_float_scope_if_needed();

/// Restores the caller's modes during a call to user code, and the default modes after it.
class CallbackFloatScope {
 public:
  /// Switches to the caller's modes. It does nothing outside a DefaultFloatScope.
  CallbackFloatScope();
  CallbackFloatScope(const CallbackFloatScope&) = delete;
  CallbackFloatScope& operator=(const CallbackFloatScope&) = delete;
  /// Records any mode change that the user code made, and sets the default modes again. It does
  /// nothing outside a DefaultFloatScope.
  ~CallbackFloatScope();

 private:
  bool is_inside_library_;
};

/// Calls user code under the caller's floating-point modes.
/// @param callback The function to call, without arguments.
/// @return The result of `callback`.
template <class Callback>
auto call_user_code(const Callback& callback) {
  const CallbackFloatScope scope;
  return callback();
}

}  // namespace nashcert
