#include "nashcert/zhao/coefficients.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/game/paper_form.hpp"
#include "nashcert/population/concentrability.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {

Coefficients compute_coefficients(const Game& game, const ConcentrabilityRequest& request) {
  if (std::max(request.step_count, std::ranges::max(request.lkd)) > limits::steps) {
    throw InputError(fmt::format("steps ({}) and l, k, d ({}) must each be at most {}",
                                 request.step_count, fmt::join(request.lkd, ", "), limits::steps));
  }
  const auto [l, k, d] = request.lkd;
  require_positive_sigma(game);
  PaperForm paper_form(game);
  paper_form.offset = 0;  // The coefficients do not depend on rewards, so omit the rescaling note.
  paper_form.scale = 1;
  const PrecisionScope scope(compute_initial_precision(request.digits));
  const Concentrability concentrability(
      paper_form.game, paper_form.game.rho(), paper_form.game.sigma(),
      {request.digits + 1, request.step_count, k + d, to_exactness(request.exact)});
  Coefficients result{
      request,
      tabulate(request.step_count + 1, [&](size_t j) { return concentrability.c(j); }),
      concentrability.c_prime(),
      concentrability.C(l, k, d),
      true,
      paper_form.format_notes()};
  const Vector all_coefficients = flatten_table({result.c, {result.c_prime, result.c_lkd}});
  if (request.exact && !are_all_exact(all_coefficients)) {
    throw LimitError(
        fmt::format("--exact requires rational coefficients, but no period of c(j) was found, so "
                    "C' and C^{{{}}} can only be enclosed; omit --exact",
                    fmt::join(request.lkd, ",")));
  }
  result.has_requested_digits = std::ranges::all_of(
      all_coefficients, [&](const Real& x) { return has_digits(x, request.digits); });
  if (!result.has_requested_digits) {
    result.notes.push_back(fmt::format(
        "The work limit was reached before the enclosures had {} decimal places.", request.digits));
  }
  return result;
}

}  // namespace nashcert
