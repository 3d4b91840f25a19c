#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "nashcert/game/arrays.hpp"
#include "nashcert/report/reports.hpp"

/// The extension module nashcert._core, which the Python package wraps in the public interface.
namespace nashcert::python {

namespace nb = nanobind;

/// Releases the GIL for its lifetime, during which Ctrl-C makes long operations throw Interrupted.
/// The constructor throws Interrupted if another thread has started the interpreter's shutdown.
class GilReleaseScope {
 public:
  GilReleaseScope();
  GilReleaseScope(const GilReleaseScope&) = delete;
  GilReleaseScope& operator=(const GilReleaseScope&) = delete;
  ~GilReleaseScope();

 private:
  bool is_signal_handler_installed_ = false;
  PyThreadState* thread_state_ = nullptr;
};

/// Returns true if another thread has started the interpreter's shutdown.
bool is_python_exiting();

/// Guards a call of Python code. At shutdown, Python ends a daemon thread by unwinding its stack,
/// which is unsafe for C++ frames, so the destructor blocks such a thread instead.
struct PythonCallScope {
  PythonCallScope() = default;
  PythonCallScope(const PythonCallScope&) = delete;
  PythonCallScope& operator=(const PythonCallScope&) = delete;
  ~PythonCallScope();
};

/// The call guard of a bound function that runs without the GIL.
using GilReleaseGuard = nb::call_guard<DefaultFloatScope, GilReleaseScope>;

/// Wraps a module or class so that each bound function runs in the default floating-point modes.
template <class Scope>
class FloatGuarded : public Scope {
 public:
  using Scope::Scope;

  template <class... Arguments>
  FloatGuarded& def(Arguments&&... arguments) {
    if constexpr ((std::same_as<std::decay_t<Arguments>, GilReleaseGuard> || ...)) {
      Scope::def(std::forward<Arguments>(arguments)...);
    } else {
      Scope::def(std::forward<Arguments>(arguments)..., Guard());
    }
    return *this;
  }

  template <class... Arguments>
  FloatGuarded& def_static(Arguments&&... arguments) {
    Scope::def_static(std::forward<Arguments>(arguments)..., Guard());
    return *this;
  }

  template <class Getter>
  FloatGuarded& def_prop_ro(const char* name, Getter&& getter) {
    Scope::def_prop_ro(name, std::forward<Getter>(getter), Guard());
    return *this;
  }

 private:
  using Guard = nb::call_guard<DefaultFloatScope>;
};

using Module = FloatGuarded<nb::module_>;
template <class T>
using Class = FloatGuarded<nb::class_<T>>;

/// Wraps `object` in a pointer that may be copied and destroyed without holding the GIL.
std::shared_ptr<nb::object> make_gil_safe_handle(nb::object object);

/// Throws the C++ exception that corresponds to `error`, or rethrows `error` if there is none.
[[noreturn]] void rethrow_as_cpp_exception(nb::python_error& error);

/// Calls `function`, which runs Python code, with the GIL held, and translates its exceptions.
template <class Function>
auto call_with_gil(const Function& function) {
  const nb::gil_scoped_acquire gil;
  try {
    const PythonCallScope call_scope;
    return function();
  } catch (nb::python_error& error) {
    rethrow_as_cpp_exception(error);
  }
}

/// Returns Player::max if `is_max`, and otherwise Player::min.
inline Player to_player(bool is_max) { return is_max ? Player::max : Player::min; }

/// Returns a Real that contains `number` if that is a nashcert.Enclosure, and nullopt otherwise.
std::optional<Real> try_convert_enclosure(nb::handle number);
/// Converts an int, float, Fraction, Decimal, NumPy scalar, string, Real or Enclosure to a literal.
/// Throws InputError for an inexact Real or Enclosure.
Literal to_exact_literal(nb::handle number);
/// Converts `x` to a Python int.
nb::object to_python_int(const Integer& x);
/// Converts `x` to a fractions.Fraction, or to a float if `x` is infinite.
nb::object to_python_fraction(const Fraction& x);

/// Marks the current thread as running a Python claim, for the lifetime of the scope.
class PythonClaimScope {
 public:
  PythonClaimScope();
  PythonClaimScope(const PythonClaimScope&) = delete;
  PythonClaimScope& operator=(const PythonClaimScope&) = delete;
  ~PythonClaimScope();

  static bool is_active();
};

/// Inside a claim, reports to _float_guard.py that `x` was converted to the float `converted`.
void record_float_conversion(double converted, const Real& x);

/// Returns the double nearest to `x`, and records the conversion with record_float_conversion.
double to_nearest_float(const Real& x);

/// Converts `x` to an entry of a result array. Returns NaN if the enclosure is wider than
/// 10^-digits, or if `x` is finite but outside the range of float64.
double to_array_entry(const Real& x, int digits);

/// Converts each entry of `v` with to_array_entry, and returns a float64 NumPy array.
nb::object to_midpoint_array(const Vector& v, int digits);
/// Formats the endpoints of `x` as the JSON object that result documents use.
std::string format_enclosure_json(const Real& x, int digits);

/// A NumberArray view of a contiguous NumPy array. It keeps an array of float64, float32 or int64
/// alive, and copies the entries of an object array as literals.
class NumpyArrayView {
 public:
  explicit NumpyArrayView(nb::handle array, bool allows_infinity = false);

  const NumberArray& view() const { return view_; }
  /// Returns true if an entry is a float16, which requires a larger row-sum tolerance.
  bool has_float16() const { return has_float16_; }

 private:
  nb::ndarray<nb::ro, nb::c_contig> array_;
  std::vector<Literal> literals_;
  NumberArray view_;
  bool has_float16_ = false;
};

/// Moves `numbers` into a one-dimensional float64 NumPy array.
nb::object to_numpy_array(std::vector<double> numbers);

/// Appends `arrays[name]`, if it exists, to the table of `quantity` in `answer`.
void add_quantity_array(const Game& game, const nb::dict& arrays, const char* name,
                        Quantity quantity, Answer& answer);

/// Builds an Answer from `arrays`, which maps quantity names to flat arrays over all states.
Answer parse_quantity_arrays(const Game& game, const nb::dict& arrays,
                             EstimatorInputs estimator = {});

/// Stores max_policy and min_policy from `arrays` in `instance`, if they are present, and returns
/// the summary of the rows that were normalised.
RoundingSummary set_instance_policies(Instance& instance, const nb::dict& arrays);

using StringList = std::vector<std::string>;
using OptionalString = std::optional<std::string>;
/// Option or parameter values as text, by name.
using StringMap = std::map<std::string, std::string>;
/// Parses the parameter values in `texts`.
Choices parse_parameter_values(const StringMap& texts);

/// Formats `v` as a bracketed list, for error messages.
std::string format_entries(const Vector& v);

/// Returns false if `p` certainly has a negative entry or a sum other than 1.
bool may_be_distribution(const Vector& p);

/// Applies enclose_if_oversized to each entry, so that exact iterates do not grow without bound.
Vector enclose_oversized_entries(Vector v);
Table enclose_oversized_entries(Table table);

/// Each of these functions adds one group of classes and functions to `module`.
void bind_exceptions_and_reports(Module& module);
void bind_float_scopes(nb::module_& module);
void bind_threads(Module& module);
void bind_numbers(Module& module);
void bind_real(Module& module);
void bind_toolbox(Module& module);
void bind_games(Module& module);
void bind_solutions(Module& module);
void bind_policies(Module& module);
void bind_evaluations(Module& module);
void bind_oracle(Module& module);
void bind_samples(Module& module);
void bind_zhao(Module& module);
void bind_claims(Module& module);
void bind_searches(Module& module);
void bind_case(Module& module);

/// Wraps a Python `function` of a Case as the check function of a Claim.
std::function<void(Experiment&, Evidence&)> wrap_python_claim(nb::object function);

}  // namespace nashcert::python
