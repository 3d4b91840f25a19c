// A policy's Jacobian J, and the linear algebra on it that does not depend on the type of ball.
#pragma once

#include "balls.hpp"
#include "nashcert/evaluation/policy_gradient.hpp"

namespace nashcert::evaluation {

/// The inputs of a PolicyGradient, and what is cached about them. The Cascade's lock guards it.
class ScoreModel {
 public:
  Player player;
  Jacobian J;
  Real damping;
  /// Whether J is the identity because the caller gave none.
  bool is_tabular;

  ScoreModel(Player model_player, Jacobian jacobian, Real model_damping, bool has_identity_jacobian)
      : player(model_player),
        J(std::move(jacobian)),
        damping(std::move(model_damping)),
        is_tabular(has_identity_jacobian) {}

  size_t parameter_count() const { return J.entries.column_count; }
  Real get_exact_entry(size_t index) const;

  /// Returns a function from the index of a stored entry of J to its enclosure.
  template <class T>
  auto make_entry_reader() {
    if constexpr (std::same_as<T, Real>) {
      return [&entries = get_enclosed_entries()](size_t i) -> const Real& { return entries[i]; };
    } else {
      return [this](size_t i) {
        return FloatBall(J.entries.values[i], std::abs(J.entries.values[i]) * 6 * 0x1p-53);
      };
    }
  }

  /// Returns rows that are a basis of the range of the Fisher matrix, or std::nullopt if that is
  /// expected to be the whole space. `find_action_pairs` returns the rows (i, j) of J whose
  /// differences span the range. Throws InputError if the rank depends on rounding errors in J.
  const std::optional<Matrix<Real>>& get_range_basis(
      const std::function<std::vector<std::pair<size_t, size_t>>()>& find_action_pairs);

 private:
  /// Returns the stored entries of J at the working precision.
  const Vector& get_enclosed_entries();

  Vector enclosed_entries_;
  long enclosed_bits_ = 0;
  bool has_range_basis_ = false;
  std::optional<Matrix<Real>> range_basis_;
};

/// Throws LimitError if a Fisher matrix with `parameter_count` rows is too large to invert.
void require_invertible_size(size_t parameter_count);

/// Returns U' V.
Matrix<FloatBall> multiply_transposed(const Matrix<FloatBall>& U, const Matrix<FloatBall>& V);
Matrix<Real> multiply_transposed(const Matrix<Real>& U, const Matrix<Real>& V);

/// Returns an unproved solver of (Psi' Psi + `damping` I) w = b, given its relative tolerance.
std::function<std::vector<double>(const std::vector<double>&, double)> make_damped_solver(
    const SparseMatrix<double>& Psi, double damping);

}  // namespace nashcert::evaluation
