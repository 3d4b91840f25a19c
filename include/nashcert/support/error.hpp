/// @file
/// The library's exception types, and functions that compose error messages.

#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace nashcert {

/// Invalid input or usage. The message states the location and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The requested quantity is undefined for the game, such as the discounted visitation of an
/// undiscounted game. A claim that throws this gets the verdict `not-applicable`.
struct NotApplicable : InputError {
  using InputError::InputError;
};

/// A test case violates an assumption of its claim. The message states the assumption.
struct AssumptionViolated : NotApplicable {
  using NotApplicable::NotApplicable;
};

/// A documented limit on precision or work was reached before the computation finished.
struct LimitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Monitor::should_stop returned true, which cancels the computation.
struct Interrupted : std::runtime_error {
  /// Constructs the error with the message "interrupted".
  Interrupted() : std::runtime_error("interrupted") {}
};

/// An interruption that carries the result computed before the cancellation.
template <class Result>
struct InterruptedWithResult : Interrupted {
  /// Constructs the error with a partial result.
  /// @param result The result computed before the cancellation, which is moved to `partial_result`.
  explicit InterruptedWithResult(Result result) : partial_result(std::move(result)) {}

  /// The result at the time of the interruption.
  Result partial_result;
};

/// Quotes user-supplied text for an error message.
/// @param text The text to quote. It is truncated to 60 bytes, at a UTF-8 character boundary.
/// @return The text in double quotes, ending in "..." if it was truncated.
std::string quote_text(std::string_view text);

/// Calls `function`, and adds an input location to the message of any InputError that it throws.
/// @param location The location as text, or a function that returns it and is called only on error.
/// @param function The function to call, without arguments.
/// @return The result of `function`.
/// @throws InputError with the message "location: original message".
template <class Location, class Function>
auto with_error_context(const Location& location, const Function& function)
    -> decltype(function()) {
  try {
    return function();
  } catch (const InputError& error) {
    if constexpr (std::invocable<Location>) {
      throw InputError(std::string(location()) + ": " + error.what());
    } else {
      throw InputError(std::string(location) + ": " + error.what());
    }
  }
}

}  // namespace nashcert
