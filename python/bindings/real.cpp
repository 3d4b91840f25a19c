// Binds the primitive operations of Real. _real.py documents them and adds derived methods.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bindings.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert::python {
namespace {

Real convert_python_number(nb::handle number) {
  if (nb::isinstance<Real>(number)) return nb::cast<Real>(number);
  if (long value = 0; PyLong_CheckExact(number.ptr()) && nb::try_cast(number, value)) return value;
  if (const std::optional<Real> ball = try_convert_enclosure(number)) return *ball;
  return Real(to_exact_literal(number).value);
}

bool is_number(nb::handle object) {
  return nb::isinstance<Real>(object) || PyLong_Check(object.ptr()) ||
         nb::hasattr(object, "denominator") || nb::hasattr(object, "as_integer_ratio");
}

/// Returns a predicate that evaluates `relation`, and throws TooWide if the result is unknown.
auto make_comparison(Truth (*relation)(const Real&, const Real&), const char* symbol) {
  return [=](const Real& a, const Real& b) {
    const Truth truth = relation(a, b);
    if (truth != Truth::unknown) return truth == Truth::yes;
    throw TooWide(fmt::format(
        "the comparison {}{}{} cannot be decided: the enclosures overlap at {} bits of precision",
        format_certified_digits(a), symbol, format_certified_digits(b), working_bits()));
  };
}

Integer compute_floor(const Real& x) {
  Integer floor = x.floor_scaled(1);
  if (!surely_less(x, floor + 1)) {
    throw TooWide(fmt::format(
        "cannot round {} to an integer: its enclosure contains an integer at {} bits of precision",
        format_certified_digits(x), working_bits()));
  }
  return floor;
}

Integer compute_ceiling(const Real& x) { return -compute_floor(-x); }

/// Implements __int__, and throws InputError unless `x` is an exact integer. It does not truncate,
/// because NumPy calls __int__ implicitly to store a number in an integer array.
nb::object to_exact_python_int(const Real& x) {
  if (x.is_exact() && x.to_fraction().denominator == 1)
    return to_python_int(x.to_fraction().numerator);
  throw InputError("converting " + format_certified_digits(x) +
                   " to an integer would truncate it. To store Reals, use an array with "
                   "dtype=object; to round, call math.floor, math.ceil, math.trunc or round");
}

/// Wraps `operation` so that non-negative operands give a non-negative ball. Otherwise, rounding
/// could widen the ball of a sum of squares below 0, outside the domain of sqrt.
template <class Operation>
auto with_sign_preservation(Operation operation) {
  return [=](const Real& a, const Real& b) {
    Real result = enclose_if_oversized(operation(a, b));
    if (result.is_exact()) return result;
    return surely_at_most(0, a) && surely_at_most(0, b)
               ? clip_to_nonnegative_range(std::move(result))
               : result;
  };
}

/// Returns `x` as a Fraction if it is exact. Otherwise returns its upper or lower endpoint, rounded
/// outwards to about the working precision.
nb::object get_endpoint(const Real& x, bool is_upper) {
  if (x.is_exact()) return to_python_fraction(x.to_fraction());
  const Integer scale = Integer::from_scaled_double(
      1, working_bits() + static_cast<long>(std::clamp(-x.estimate_log2(), 0.0, 1e4)));
  return to_python_fraction({is_upper ? x.ceil_scaled(scale) : x.floor_scaled(scale), scale});
}

template <class Operation>
void bind_operator(Class<Real>& real_class, const char* name, const char* reflected_name,
                   Operation operation) {
  constexpr bool is_comparison =
      std::same_as<std::invoke_result_t<Operation, const Real&, const Real&>, bool>;
  for (const bool is_reflected : {false, true}) {
    if (is_reflected && reflected_name == nullptr) return;
    const char* method_name = is_reflected ? reflected_name : name;
    const std::string signature = fmt::format("def {}(self, other: Number) -> {}", method_name,
                                              is_comparison ? "bool" : "Real");
    real_class.def(
        method_name,
        [=](const Real& self, nb::handle other) -> nb::object {
          if (!is_number(other)) return nb::not_implemented();
          return nb::cast(is_reflected ? operation(convert_python_number(other), self)
                                       : operation(self, convert_python_number(other)));
        },
        nb::arg("other").none(), nb::sig(signature.c_str()));
  }
}

}  // namespace

void bind_real(Module& module) {
  Class<Real> real_class(module, "Real");
  real_class
      .def(
          "__init__",
          [](Real* self, nb::handle number) { new (self) Real(convert_python_number(number)); },
          nb::arg("number").none(),
          nb::sig("def __init__(self, number: Number | Enclosure) -> None"))
      .def_static("hull", &Real::hull)
      .def_prop_ro("is_exact", &Real::is_exact)
      .def_prop_ro("lower", [](const Real& x) { return get_endpoint(x, false); })
      .def_prop_ro("upper", [](const Real& x) { return get_endpoint(x, true); })
      .def("__float__", to_nearest_float)
      .def("__floor__", [](const Real& x) { return to_python_int(compute_floor(x)); })
      .def("__ceil__", [](const Real& x) { return to_python_int(compute_ceiling(x)); })
      .def("__repr__", [](const Real& x) { return "Real(" + format_certified_digits(x, 17) + ")"; })
      .def("__neg__", [](const Real& x) { return -x; })
      .def("__abs__", [](const Real& x) { return abs(x); })
      .def("__bool__", [](const Real& x) { return !make_comparison(is_equal, " == ")(x, 0); })
      .def("__pos__", [](const Real& x) { return x; })
      .def("rounded", &rounded_to)
      .def("sin", [](const Real& x) { return sin(x); })
      .def("cos", [](const Real& x) { return cos(x); })
      .def("__getstate__",
           [](const Real& x) {
             return nb::make_tuple(get_endpoint(x, false), get_endpoint(x, true));
           })
      .def("__setstate__",
           [](Real* self, const nb::tuple& endpoints) {
             new (self) Real(Real::hull(convert_python_number(endpoints[0]),
                                        convert_python_number(endpoints[1])));
           })
      .def("exp", [](const Real& x) { return exp(x); })
      .def("log", [](const Real& x) { return log(x); })
      .def("sqrt", [](const Real& x) { return sqrt(x); });
  real_class.def("__int__", to_exact_python_int).def("__trunc__", [](const Real& x) {
    const Integer magnitude = compute_floor(abs(x));
    return to_python_int(surely_less(x, 0) ? -magnitude : magnitude);
  });
  bind_operator(real_class, "__add__", "__radd__", with_sign_preservation(std::plus()));
  bind_operator(real_class, "__sub__", "__rsub__",
                [](const Real& a, const Real& b) { return enclose_if_oversized(a - b); });
  bind_operator(real_class, "__pow__", "__rpow__",
                [](const Real& a, const Real& b) { return enclose_if_oversized(power(a, b)); });
  bind_operator(real_class, "__floordiv__", "__rfloordiv__",
                [](const Real& a, const Real& b) { return Real(compute_floor(a / b)); });
  bind_operator(real_class, "__mod__", "__rmod__",
                [](const Real& a, const Real& b) { return a - b * compute_floor(a / b); });
  bind_operator(real_class, "__mul__", "__rmul__", with_sign_preservation(std::multiplies()));
  bind_operator(real_class, "__truediv__", "__rtruediv__", with_sign_preservation(std::divides()));
  bind_operator(real_class, "__lt__", "__gt__", make_comparison(is_less, " < "));
  bind_operator(real_class, "__le__", "__ge__", make_comparison(is_at_most, " <= "));
  bind_operator(real_class, "__eq__", nullptr, make_comparison(is_equal, " == "));
}

}  // namespace nashcert::python
