/// @file
/// The gradient, Fisher matrix and natural gradient of a parametrised softmax policy.
///
/// The policy is `pi(a | s) = softmax(logits(s))(a)`, and J(s, a) is the gradient of the logit of
/// (s, a) in the parameters. The score is `psi(s, a) = J(s, a) - E_{b ~ pi} J(s, b)`, and d is the
/// visitation distribution.

#pragma once

#include "nashcert/evaluation/pair_evaluation.hpp"
#include "nashcert/game/arrays.hpp"
#include "nashcert/game/features.hpp"

namespace nashcert {
namespace evaluation {
class ScoreModel;
}

/// The derivatives of a policy's logits. For a log-linear policy, they are its features.
struct Jacobian {
  /// A row for each probability of the policy, and a column for each parameter.
  SparseMatrix<double> entries;
  /// The exact number of each stored entry. If it is empty, each float stands for its shortest
  /// decimal.
  Vector exact_values;
  /// The relative rounding error of the program that computed `entries`, or 0 if they have none. A
  /// rank that depends on errors of this size is not accepted as established.
  double rounding_unit = 0x1p-53;
};

/// Returns the Jacobian of a log-linear policy with a game's features.
/// @param features The features of one player.
Jacobian make_jacobian(const Features& features);

/// Returns the Jacobian with the entries of an array. Floats are taken to have rounding errors.
/// @param entries A contiguous array: the rows of a dense matrix, or the entries of a sparse one.
/// @param parameter_count The number of columns.
/// @param sparse_rows The CSR indices of a sparse matrix.
/// @throws InputError If the sizes do not agree, or an entry is not a number.
Jacobian make_jacobian(const NumberArray& entries, size_t parameter_count,
                       const std::optional<SparseRows>& sparse_rows = {});

/// The first-order and second-order quantities of one player's parametrised policy, each computed
/// when it is read.
class PolicyGradient {
 public:
  /// Stores the inputs.
  /// @param evaluation The evaluation of the policy pair at the current parameters.
  /// @param player The player whose parameters vary.
  /// @param jacobian The derivatives of the logits. Without it, the parameters are the logits.
  /// @param damping The multiple of the identity that natural_gradient() adds to the Fisher matrix.
  /// @throws InputError If `jacobian` has the wrong shape or is not finite, or `damping` is
  /// negative.
  PolicyGradient(PairEvaluation evaluation, Player player, std::optional<Jacobian> jacobian = {},
                 Real damping = 0);

  /// Returns the number of parameters.
  size_t parameter_count() const;

  /// Returns the gradient of V(start) in the parameters.
  LazyArray gradient() const;
  /// Returns the Fisher matrix `F = E_{s ~ d, a ~ pi} psi psi^T`, in row-major order.
  /// @throws LimitError If there are more than limits::fisher_parameters parameters.
  LazyArray fisher() const;
  /// Returns the product of the Fisher matrix, without damping, and a vector. It does not form F.
  /// @param vector One entry for each parameter.
  /// @throws InputError If `vector` has another length.
  LazyArray multiply_fisher(Vector vector) const;
  /// Returns the pseudo-inverse of `F + damping I` times gradient(). Without damping, reading it
  /// throws InputError if the rank of F cannot be established.
  LazyArray natural_gradient() const;
  /// Returns the compatible approximation error `E_{s ~ d, a ~ pi} (dot(w, psi) - Abar(s, a))^2`,
  /// where Abar is the advantage of the player's action and w is `1 - gamma` times
  /// natural_gradient(). Without damping, that w minimises it (Zhao et al. 2021, Definition 2 and
  /// Eq. 10, with the advantage averaged over the opponent's action).
  /// @throws InputError If there is no damping, and the rank of F cannot be established.
  Real compute_approximation_error() const;

 private:
  PairEvaluation evaluation_;
  std::shared_ptr<evaluation::ScoreModel> model_;
};

}  // namespace nashcert
