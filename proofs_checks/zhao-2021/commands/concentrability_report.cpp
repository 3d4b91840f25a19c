#include <fmt/format.h>
#include <fmt/ranges.h>

#include "nashcert/report/formatting.hpp"
#include "nashcert/zhao/reports.hpp"

namespace nashcert {

Report make_concentrability_report(const Game& game, Coefficients coefficients) {
  const auto result = std::make_shared<const Coefficients>(std::move(coefficients));
  const ConcentrabilityRequest request = result->request;
  Report report = make_game_report(game, "concentrability", request.digits, result->notes);
  if (!result->has_requested_digits) report.status = Status::undecided;
  report.write_members = [=](JsonWriter& json) {
    json.write_member("c", result->c);
    json.write_member("c_prime", result->c_prime);
    json.write_member("c_lkd", result->c_lkd);
    json.write_member("lkd", std::vector(request.lkd.begin(), request.lkd.end()));
  };
  report.fill_page = [=](Page& page, bool includes_plots) {
    const auto format_value = [&](const Real& x) {
      return format_exact_or_rounded(x, request.digits, request.exact);
    };
    const auto format_row = [&](size_t j) {
      return std::vector{std::to_string(j), format_value(result->c[j])};
    };
    page.add_block(
        ReportTable{{"time step j", "c(j)"}, tabulate(result->c.size(), format_row), {}});
    page.add_paragraph(
        "The concentrability coefficient c(j) is the largest ratio, over all states and policies, "
        "of a state's probability after j time steps from the start distribution rho to its "
        "probability under the start distribution sigma.");
    page.add_paragraph(
        "C' and C^{l,k,d} are the weighted averages of c(j) in Definition 1 of zhao-2021. With the "
        "discount gamma, C' gives c(j) a weight proportional to (j + 1) gamma^j, and C^{l,k,d} "
        "gives c(j + d) a weight proportional to gamma^j times the number of integers i with l <= "
        "i < k and i <= j.");
    if (includes_plots) page.add_block(make_coefficients_plot(result->c));
    page.conclusion = fmt::format(
        "Proved: C' = {} and C^{{{}}} = {}. Both values include every term of their infinite sums.",
        format_value(result->c_prime), fmt::join(request.lkd, ","), format_value(result->c_lkd));
  };
  return report;
}

}  // namespace nashcert
