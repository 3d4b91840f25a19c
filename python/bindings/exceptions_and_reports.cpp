// Translates exceptions between C++ and Python, and binds Report.

#include "bindings.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert::python {
namespace {

nb::handle too_wide_type;
nb::handle limit_error_type;
nb::handle input_error_type;
nb::handle not_applicable_type;
nb::handle program_failure_type;
nb::handle unresolved_type;
nb::handle discarded_type;
nb::handle domain_error_type;
nb::handle zero_divisor_type;

void translate_exception(const std::exception_ptr& exception, void* /*payload*/) {
  const auto set_python_error = [](nb::handle type, const std::exception& error) {
    PyErr_SetString(type.ptr(), escape_controls(error.what()).c_str());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const Interrupted&) {
    if (PyErr_CheckSignals() != 0) return;
    PyErr_SetNone(is_python_exiting() ? PyExc_SystemExit : PyExc_KeyboardInterrupt);
  } catch (const UnresolvedTie& error) {
    set_python_error(unresolved_type, error);
  } catch (const AssumptionViolated& error) {
    set_python_error(discarded_type, error);
  } catch (const std::domain_error& error) {
    const bool is_division = std::string_view(error.what()).starts_with("division by zero");
    set_python_error(is_division ? zero_divisor_type : domain_error_type, error);
  } catch (const TooWide& error) {
    set_python_error(too_wide_type, error);
  } catch (const LimitError& error) {
    set_python_error(limit_error_type, error);
  } catch (const NotApplicable& error) {
    set_python_error(not_applicable_type, error);
  } catch (const InputError& error) {
    set_python_error(input_error_type, error);
  } catch (const OutputError& error) {
    set_python_error(PyExc_OSError, error);
  }
}

constexpr const char* input_error_docstring =
    "An argument or an input file is invalid.\n\n"
    "The message gives the location of the error and its cause.";
constexpr const char* limit_error_docstring =
    "A computation reached a limit on precision or work before it had a proved result.";
constexpr const char* too_wide_docstring =
    "An enclosure is too wide for an operation to have a proved result.\n\n"
    "An enclosure is an interval that is proved to contain the true value. A comparison of two\n"
    "overlapping enclosures raises this error, for example. A larger ``digits`` argument may "
    "help.\n"
    "Inside a claim, this error makes nashcert run the claim again at a higher precision.";

nb::handle add_exception_type(Module& module, const char* name, nb::handle base_type,
                              const char* docstring = nullptr) {
  const nb::handle exception_type = PyErr_NewExceptionWithDoc(
      (std::string("nashcert._core.") + name).c_str(), docstring, base_type.ptr(), nullptr);
  module.attr(name) = exception_type;
  return exception_type;
}

void bind_report(Module& module) {
  const auto make_html_renderer = [](void (*write_page)(Output&, const Page&)) {
    return [write_page](const Report& report) {
      return write_to_string([&](Output& out) { write_page(out, report.page(true)); });
    };
  };
  Class<Report>(module, "Report")
      .def_prop_ro("status", [](const Report& report) { return static_cast<int>(report.status); })
      .def_ro("kind", &Report::kind)
      .def_ro("digits", &Report::digits)
      .def_rw("inputs", &Report::input_paths)
      .def(
          "to_json",
          [](const Report& report) {
            return write_to_string([&](Output& out) { report.write_json(out); });
          },
          GilReleaseGuard())
      .def(
          "to_text",
          [](const Report& report) {
            return write_to_string(
                [&](Output& out) { write_terminal(out, report.page(false), false); });
          },
          GilReleaseGuard())
      .def("to_latex",
           [](const Report& report) {
             return write_to_string(
                 [&](Output& out) { write_latex(out, report.page(false, true)); });
           })
      .def("get_sides",
           [](const Report& report) {
             return map_elements(report.sides, [](const std::vector<SideEstimates>& claim_sides) {
               return map_elements(claim_sides, [](const SideEstimates& estimates) {
                 return std::tuple(to_numpy_array(estimates.lhs), to_numpy_array(estimates.rhs),
                                   estimates.labels);
               });
             });
           })
      .def("to_html", make_html_renderer(write_html), GilReleaseGuard())
      .def("to_html_fragment", make_html_renderer(write_html_fragment), GilReleaseGuard());
  module.def("write_text", [](const std::filesystem::path& path, const std::string& text,
                              const StringList& extensions,
                              const std::vector<std::filesystem::path>& input_paths) {
    require_not_input_file(path, input_paths);
    require_extension(path, extensions);
    write_file(path, [&](Output& out) { out << text; });
  });
}

}  // namespace

std::shared_ptr<nb::object> make_gil_safe_handle(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* pointer) {
            const nb::gil_scoped_acquire gil;
            delete pointer;
          }};
}

void rethrow_as_cpp_exception(nb::python_error& error) {
  const auto get_message = [&] { return std::string(nb::str(error.value()).c_str()); };
  if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
  if (error.matches(unresolved_type)) throw UnresolvedTie(get_message());
  if (error.matches(discarded_type)) throw AssumptionViolated(get_message());
  if (error.matches(too_wide_type)) throw TooWide(get_message());
  if (error.matches(limit_error_type)) throw LimitError(get_message());
  if (error.matches(not_applicable_type)) throw NotApplicable(get_message());
  if (error.matches(program_failure_type)) throw ProgramFailure(get_message(), false);
  throw std::move(error);
}

void bind_exceptions_and_reports(Module& module) {
  module.attr("version") = NASHCERT_VERSION;
  module.attr("DEFAULT_DIGITS") = default_digits;
  input_error_type =
      add_exception_type(module, "InputError", PyExc_ValueError, input_error_docstring);
  not_applicable_type = add_exception_type(module, "NotApplicable", input_error_type);
  limit_error_type =
      add_exception_type(module, "LimitError", PyExc_RuntimeError, limit_error_docstring);
  too_wide_type = add_exception_type(module, "TooWide", limit_error_type, too_wide_docstring);
  unresolved_type = add_exception_type(module, "Unresolved", too_wide_type);
  discarded_type = add_exception_type(module, "Discarded", not_applicable_type);
  domain_error_type = add_exception_type(module, "DomainError", PyExc_ValueError);
  zero_divisor_type =
      add_exception_type(module, "ZeroDivisor",
                         nb::make_tuple(domain_error_type, nb::handle(PyExc_ZeroDivisionError)));
  program_failure_type = add_exception_type(module, "ProgramFailure", PyExc_RuntimeError);
  nb::register_exception_translator(translate_exception);
  module.def("find_nearest_name", [](std::string_view name, const StringList& known_names) {
    return OptionalString(find_nearest_name(name, {known_names.begin(), known_names.end()}));
  });
  bind_report(module);
}

}  // namespace nashcert::python
