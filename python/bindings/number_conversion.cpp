// Converts numbers and arrays between Python and C++.

#include <cmath>
#include <limits>

#include "bindings.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert::python {
namespace {

// The conversion uses hexadecimal text, because Python limits the length of decimal integers.
Integer convert_python_int(nb::handle number) {
  const nb::object index = nb::steal(PyNumber_Index(number.ptr()));
  if (!index.is_valid()) throw nb::python_error();
  Integer result;
  fmpz_set_str(result.raw(), nb::str(index.attr("__format__")("x")).c_str(), 16);
  return result;
}

thread_local int claim_depth = 0;

/// Calls the function `function_name` of _float_guard.py with `arguments`.
template <class... Arguments>
nb::object call_float_guard(const char* function_name, const Arguments&... arguments) {
  const PythonCallScope call_scope;
  static const nb::handle float_guard = nb::module_::import_("nashcert._float_guard").release();
  return float_guard.attr(function_name)(arguments...);
}

}  // namespace

PythonClaimScope::PythonClaimScope() { ++claim_depth; }

PythonClaimScope::~PythonClaimScope() { --claim_depth; }

bool PythonClaimScope::is_active() { return claim_depth > 0; }

void record_float_conversion(double converted, const Real& x) {
  if (!PythonClaimScope::is_active() || !std::isfinite(converted)) return;
  call_float_guard("record_conversion", converted,
                   surely_equal(Real(to_shortest_decimal(converted).value), x));
}

double to_nearest_float(const Real& x) {
  const double nearest_double = to_nearest_double(x);
  record_float_conversion(nearest_double, x);
  return nearest_double;
}

double to_array_entry(const Real& x, int digits) {
  const double estimate = x.estimate();
  // Arb converts a midpoint that overflows float64 to the largest finite double, not to infinity.
  const bool overflows =
      std::abs(estimate) >= std::numeric_limits<double>::max() && !x.is_infinite();
  if (overflows || !has_digits(x, digits)) return std::numeric_limits<double>::quiet_NaN();
  record_float_conversion(estimate, x);
  return estimate;
}

nb::object to_python_int(const Integer& x) {
  std::string text(fmpz_sizeinbase(x.raw(), 16) + 2, '\0');
  return nb::steal(PyLong_FromString(fmpz_get_str(text.data(), 16, x.raw()), nullptr, 16));
}

std::optional<Real> try_convert_enclosure(nb::handle number) {
  // The test uses the type's name, since an attribute lookup would slow down every other number.
  if (Py_TYPE(number.ptr())->tp_name != std::string_view("Enclosure")) return std::nullopt;
  const PythonCallScope call_scope;
  return nb::cast<Real>(number.attr("_to_real")());
}

Literal to_exact_literal(nb::handle number) {
  if (nb::isinstance<nb::float_>(number)) {
    Literal literal = to_shortest_decimal(nb::cast<double>(number));
    if (PythonClaimScope::is_active()) call_float_guard("require_unrounded", number);
    return literal;
  }
  const PythonCallScope call_scope;
  if (const std::optional<Real> x =
          nb::isinstance<Real>(number) ? nb::cast<Real>(number) : try_convert_enclosure(number)) {
    if (!x->is_exact())
      throw InputError("expected an exact number; got the enclosure " +
                       format_certified_digits(*x));
    return {x->to_fraction()};
  }
  if (!nb::hasattr(number, "denominator")) {
    const bool has_dtype = nb::hasattr(number, "dtype");
    return parse_literal(
        nb::str(has_dtype ? call_float_guard("format_scalar", number) : number).c_str());
  }
  const Fraction value{convert_python_int(number.attr("numerator")),
                       convert_python_int(number.attr("denominator"))};
  return {value, value.denominator == 1};
}

nb::object to_python_fraction(const Fraction& x) {
  if (x.is_infinite()) return nb::float_(to_extended_real(x).estimate());
  const PythonCallScope call_scope;
  static const nb::handle fraction_type =
      nb::object(nb::module_::import_("fractions").attr("Fraction")).release();
  return fraction_type(to_python_int(x.numerator), to_python_int(x.denominator));
}

NumpyArrayView::NumpyArrayView(nb::handle array, bool allows_infinity) {
  const PythonCallScope call_scope;
  using Type = NumberArray::Type;
  view_.shape = nb::cast<std::vector<size_t>>(array.attr("shape"));
  const auto dtype_name = nb::cast<std::string>(array.attr("dtype").attr("name"));
  if (dtype_name == "object") {
    for (const nb::handle entry : array.attr("flat")) {
      has_float16_ =
          has_float16_ || Py_TYPE(entry.ptr())->tp_name == std::string_view("numpy.float16");
      const auto infinity = allows_infinity ? parse_infinity(nb::str(entry).c_str()) : std::nullopt;
      literals_.push_back(infinity ? *infinity : to_exact_literal(entry));
    }
    view_.type = Type::literal;
    view_.data = literals_.data();
    return;
  }
  view_.type =
      std::map<std::string, Type>{
          {"float64", Type::float64}, {"float32", Type::float32}, {"int64", Type::int64}}
          .at(dtype_name);
  array_ = nb::cast<nb::ndarray<nb::ro, nb::c_contig>>(array);
  view_.data = array_.data();
}

nb::object to_numpy_array(std::vector<double> numbers) {
  auto* storage = new std::vector<double>(std::move(numbers));
  const nb::capsule owner(
      storage, [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return nb::cast(
      nb::ndarray<nb::numpy, double, nb::ndim<1>>(storage->data(), {storage->size()}, owner));
}

void bind_numbers(Module& module) {
  module.def(
      "format_number",
      [](nb::handle number) {
        const Literal literal = to_exact_literal(number);
        const Fraction& x = literal.value;
        return literal.is_decimal ? format_exact_fraction(x)
                                  : x.numerator.to_string() + "/" + x.denominator.to_string();
      },
      nb::arg("number").none());
  module.def("parse_fraction",
             [](std::string_view text) { return to_python_fraction(parse_literal(text).value); });
}

}  // namespace nashcert::python
