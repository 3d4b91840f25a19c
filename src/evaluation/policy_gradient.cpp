#include "nashcert/evaluation/policy_gradient.hpp"

#include <fmt/format.h>

#include "cascade.hpp"
#include "nashcert/number/format.hpp"
#include "score_formulas.hpp"

namespace nashcert {
namespace {

using evaluation::ScoreFormulas;

Jacobian make_identity_jacobian(size_t size) {
  return {{size, tabulate(size + 1, std::identity()),
           tabulate(size, [](size_t i) { return static_cast<Index>(i); }), std::vector(size, 1.0)},
          {},
          0};
}

void validate_jacobian(const Jacobian& jacobian, size_t row_count) {
  const SparseMatrix<double>& J = jacobian.entries;
  if (J.row_offsets.size() != row_count + 1 || J.column_count == 0) {
    throw InputError(fmt::format(
        "jacobian has {} rows and {} columns; expected {} rows, one for each probability of the "
        "policy, and at least one column",
        J.row_count(), J.column_count, row_count));
  }
  if (J.row_offsets[0] != 0 || !std::ranges::is_sorted(J.row_offsets) ||
      J.row_offsets.back() != J.values.size() || J.column_indices.size() != J.values.size() ||
      (!jacobian.exact_values.empty() && jacobian.exact_values.size() != J.values.size())) {
    throw InputError(
        fmt::format("jacobian has {} values, {} exact values and {} column indices, and its row "
                    "offsets end at {}; "
                    "expected a matrix in CSR format",
                    J.values.size(), jacobian.exact_values.size(), J.column_indices.size(),
                    J.row_offsets.back()));
  }
  for (size_t row = 0; row < row_count; ++row) {
    J.for_each_in_row(row, [&](Index column, double x) {
      if (column < J.column_count && std::abs(x) < 1e100) return;
      throw InputError(
          fmt::format("jacobian has the entry {} in row {} and column {}; expected a magnitude "
                      "below 1e100 and a column below {}",
                      x, row, column, J.column_count));
    });
  }
}

constexpr const char* singular_fisher_message =
    "the Fisher matrix is too close to a matrix of lower rank for its inverse to be proved; "
    "expected a larger damping";

}  // namespace

PolicyGradient::PolicyGradient(PairEvaluation evaluation, Player player,
                               std::optional<Jacobian> jacobian, Real damping)
    : evaluation_(std::move(evaluation)) {
  const size_t row_count = evaluation_.policies()[player].float_probabilities.size();
  if (jacobian) validate_jacobian(*jacobian, row_count);
  if (!damping.is_zero() && (!surely_less(0, damping) || damping.is_infinite())) {
    throw InputError(fmt::format("damping is {}; expected a finite non-negative number",
                                 format_certified_digits(damping)));
  }
  const bool is_tabular = !jacobian;
  model_ = std::make_shared<evaluation::ScoreModel>(
      player, jacobian ? std::move(*jacobian) : make_identity_jacobian(row_count),
      std::move(damping), is_tabular);
}

size_t PolicyGradient::parameter_count() const { return model_->parameter_count(); }

LazyArray PolicyGradient::gradient() const {
  if (model_->is_tabular) return evaluation_.gradient(model_->player);
  return evaluation_.cascade_->make_array(
      {evaluation::Sensitivity::sum,
       [model = model_](auto& pair) { return ScoreFormulas(pair, *model).compute_gradient(); }});
}

LazyArray PolicyGradient::fisher() const {
  if (parameter_count() > limits::fisher_parameters) {
    throw LimitError(fmt::format(
        "the Fisher matrix of {} parameters is above the limit of {}; use multiply_fisher instead",
        parameter_count(), limits::fisher_parameters));
  }
  return evaluation_.cascade_->make_array(
      {evaluation::Sensitivity::sum, [model = model_](auto& pair) {
         auto F = ScoreFormulas(pair, *model).compute_fisher();
         return std::vector(std::from_range, F | std::views::as_rvalue);
       }});
}

LazyArray PolicyGradient::multiply_fisher(Vector vector) const {
  if (vector.size() != parameter_count()) {
    throw InputError(fmt::format("vector has {} entries; expected {}, one for each parameter",
                                 vector.size(), parameter_count()));
  }
  const auto compute = [model = model_,
                        v = std::move(vector)]<class T>(evaluation::PairSolution<T>& pair) {
    return ScoreFormulas(pair, *model).multiply_fisher(evaluation::enclose_entries<T>(v));
  };
  return evaluation_.cascade_->make_array({evaluation::Sensitivity::sum, compute});
}

LazyArray PolicyGradient::natural_gradient() const {
  if (model_->is_tabular && model_->damping.is_zero())
    return evaluation_.natural_gradient(model_->player);
  const auto compute = [model = model_](auto& pair) {
    return ScoreFormulas(pair, *model).compute_natural_gradient();
  };
  return evaluation_.cascade_->make_array(
      {evaluation::Sensitivity::sum, compute, singular_fisher_message});
}

Real PolicyGradient::compute_approximation_error() const {
  const auto compute = [&]<class T>(evaluation::PairSolution<T>& pair) {
    return std::vector<T>{ScoreFormulas(pair, *model_).compute_approximation_error()};
  };
  return evaluation_.cascade_
      ->make_array({evaluation::Sensitivity::sum, compute, singular_fisher_message})
      .to_enclosures()[0];
}

}  // namespace nashcert
