#include "nashcert/population/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {

template <class T>
PolicyEvaluator<T>::PolicyEvaluator(const Mdp& mdp, Real tau)
    : mdp_(mdp),
      tau_(std::move(tau)),
      gamma_(to_scalar<T>(mdp.gamma)),
      effective_horizon_(to_scalar<T>(mdp.effective_horizon())),
      r_(map_elements(mdp.r, to_scalar<T>)),
      discounted_transitions_(
          mdp.P.map_values([&](const Real& p) { return to_scalar<T>(mdp.gamma * p); })),
      V_(mdp.state_count()),
      Qbar_(tabulate(mdp.state_count(),
                     [&](size_t s) { return std::vector<T>(mdp.action_count(s)); })) {
  if (mdp.state_count() > max_dense_state_count) return;
  lu_factors_ = {mdp.state_count(), mdp.state_count()};
  dense_transitions_ = {r_.size(), mdp.state_count()};
  for (size_t row = 0; row < r_.size(); ++row) {
    discounted_transitions_.for_each_in_row(
        row, [&](Index t, const T& p) { dense_transitions_(row, t) = p; });
  }
}

template <class T>
void PolicyEvaluator<T>::load_policy_rewards(const Rows& f) {
  for (size_t s = 0; s < f.size(); ++s) {
    V_[s] = sum_products(
        f[s].size(), [&](size_t b) -> const T& { return f[s][b]; },
        [&](size_t b) -> const T& { return r_[mdp_.action_offsets[s] + b]; });
  }
}

// Crout's LU factorisation. `lu_factors_` holds gamma P_f and then the factors, with signs chosen
// so that all entries are non-negative and only the pivots involve a subtraction.
template <class T>
void PolicyEvaluator<T>::solve_dense_system(const Rows& f) {
  const size_t n = f.size();
  Matrix<T>& M = lu_factors_;
  for (size_t s = 0; s < n; ++s) {
    const size_t action_count = f[s].size();
    for (size_t t = 0; t < n; ++t) {
      M(s, t) = sum_products(
          action_count + std::min(s, t),
          [&](size_t i) -> const T& { return i < action_count ? f[s][i] : M(s, i - action_count); },
          [&](size_t i) -> const T& {
            return i < action_count ? dense_transitions_(mdp_.action_offsets[s] + i, t)
                                    : M(i - action_count, t);
          });
      if (t < s) M(s, t) *= M(t, t);
    }
    M(s, s) = T{1} / (T{1} - M(s, s));
  }
  const auto multiply_factor_row = [&](size_t s, size_t begin_column, size_t end_column) {
    return sum_products(
        end_column - begin_column, [&](size_t i) -> const T& { return M(s, begin_column + i); },
        [&](size_t i) -> const T& { return V_[begin_column + i]; });
  };
  for (size_t s = 1; s < n; ++s) V_[s] += multiply_factor_row(s, 0, s);
  for (size_t s = n; s-- > 0;) (V_[s] += multiply_factor_row(s, s + 1, n)) *= M(s, s);
}

template <class T>
void PolicyEvaluator<T>::update_q_values() {
  const SparseMatrix<T>& P = discounted_transitions_;
  for (size_t s = 0, row = 0; s < Qbar_.size(); ++s) {
    for (T& entry : Qbar_[s]) {
      const size_t offset = P.row_offsets[row];
      entry = sum_products(
          P.row_length(row), [&](size_t i) -> const T& { return P.values[offset + i]; },
          [&](size_t i) -> const T& { return V_[P.column_indices[offset + i]]; });
      entry += r_[row++];
    }
  }
}

// V_ is replaced by its midpoint v, and the true value is within ||T_f v - v|| / (1 - gamma) of v.
// The residual is E_f (Qbar - v), so an error in `f` is multiplied by advantages, not values.
template <class T>
void PolicyEvaluator<T>::enclose_dense_solution(const Rows& f)
  requires(!std::same_as<T, double>)
{
  load_policy_rewards(f);
  solve_dense_system(f);
  for (T& entry : V_) entry = entry.midpoint();
  update_q_values();
  T error;
  for (size_t s = 0; s < f.size(); ++s) {
    T residual;
    for (size_t b = 0; b < f[s].size(); ++b) residual += f[s][b] * (Qbar_[s][b] - V_[s]);
    error = compute_symmetric_hull(error, residual);
  }
  error *= effective_horizon_;
  for (T& entry : V_) entry.widen(error);
  error *= gamma_;
  for (std::vector<T>& row : Qbar_) {
    for (T& entry : row) entry.widen(error);
  }
}

template <>
void PolicyEvaluator<FixedBall>::evaluate(const Rows& f) {
  if (!is_dense() || !tau_.is_zero()) {
    throw FixedBall::OutOfRange(
        fmt::format("PolicyEvaluator<FixedBall>: got tau = {:g} and {} states; expected tau = 0 "
                    "and at most {} states",
                    tau_.estimate(), f.size(), max_dense_state_count));
  }
  enclose_dense_solution(f);
}

template <>
void PolicyEvaluator<Real>::evaluate(const Rows& f) {
  if (!is_dense() || !tau_.is_zero() || mdp_.gamma.is_zero() ||
      std::ranges::all_of(f, are_all_exact)) {
    V_ = soft_value(mdp_, f, tau_);
    Qbar_ = nashcert::mean_q_values(mdp_, V_);
    return;
  }
  enclose_dense_solution(f);
}

template <>
void PolicyEvaluator<double>::evaluate(const Rows& f) {
  load_policy_rewards(f);
  for (size_t s = 0; s < f.size() && !tau_.is_zero(); ++s) {
    for (const double p : f[s]) V_[s] += p > 0 ? tau_.estimate() * p * std::log(p) : 0;
  }
  if (is_dense()) {
    solve_dense_system(f);
  } else if (const double gamma = gamma_; gamma > 0) {
    const SparseMatrix<double>& P = discounted_transitions_;
    const auto bound_row_length = [&](size_t s) {
      return P.row_offsets[mdp_.action_offsets[s + 1]] - P.row_offsets[mdp_.action_offsets[s]];
    };
    const auto fill_row = [&](size_t s, auto& add_entry) {
      for (size_t b = 0; b < f[s].size(); ++b) {
        P.for_each_in_row(mdp_.action_offsets[s] + b,
                          [&](Index t, double p) { add_entry(t, f[s][b] * p / gamma); });
      }
    };
    solver_.set_system(build_sparse_matrix<double>(f.size(), f.size(), bound_row_length, fill_row,
                                                   solver_.release_system()),
                       gamma);
    V_ = solver_.solve(V_, 1e-13);
  }
  update_q_values();
}

template class PolicyEvaluator<Real>;
template class PolicyEvaluator<FixedBall>;
template class PolicyEvaluator<double>;

}  // namespace nashcert
