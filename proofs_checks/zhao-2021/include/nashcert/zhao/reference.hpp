#pragma once

/// @file
/// Algorithms 1 to 4 of Zhao, Tian, Lee and Du, transcribed line by line on Real.
///
/// The optimised implementations are tested against these functions. They use dense matrices and
/// ball arithmetic whose radii grow at every step, so they are practical only for small games and
/// short runs. Call them inside with_rising_precision, on a game that PaperForm has normalised.
/// Each line that docs/errata.md corrects has a flag in Errata that selects the printed version.
///
/// The paper has a single action count `|A|`. Algorithm 2 uses each player's action count at the
/// state, and the step sizes of Algorithms 3 and 4 use the counts that OnlineConstants documents.

#include <vector>

#include "nashcert/support/random.hpp"
#include "nashcert/zhao/population.hpp"

namespace nashcert::reference {

/// The maximum dimension d of theta. Inverting a Fisher matrix takes O(d^3) operations.
inline constexpr size_t max_parameter_count = 512;

/// The feature vectors of one player: row a of entry s is phi(s, a) in R^d.
using FeatureMap = std::vector<Matrix<Real>>;

/// Builds the one-hot features, whose log-linear policies are the tabular softmax policies.
/// @param game The game.
/// @param player The player whose actions have the features.
/// @return Features with one coordinate for each state and action, in that order.
/// @throws LimitError if d exceeds max_parameter_count.
FeatureMap make_one_hot_features(const Game& game, Player player);

/// Builds the features that the game declares. A state that declares none has one-hot features.
/// @param game The game.
/// @param player The player whose actions have the features.
/// @return The features as dense matrices.
/// @throws LimitError if d exceeds max_parameter_count.
FeatureMap make_game_features(const Game& game, Player player);

/// Computes the log-linear policy of Sections 4 and 5.
/// @param phi The features.
/// @param theta The parameters, in R^d.
/// @return The policy with `pi(a | s)` proportional to `exp(theta . phi(s, a))`.
Policy compute_policy(const FeatureMap& phi, const Vector& theta);

/// Computes the score `psi(s, a) = grad ln pi(a | s) = phi(s, a) - E_{b ~ pi} phi(s, b)`.
/// @param phi The features.
/// @param pi A log-linear policy of those features.
/// @param s The state.
/// @param a The action.
/// @return The score, in R^d.
Vector compute_score(const FeatureMap& phi, const Policy& pi, size_t s, size_t a);

/// Computes the Fisher matrix F_sigma = E_{s ~ d} E_{b ~ f} psi(s, b) psi(s, b)' of Section 3.1.
/// @param phi The min player's features.
/// @param f The min player's policy.
/// @param d The state visitation d_sigma^{x,f}.
/// @return A square matrix with one row for each coordinate of theta.
Matrix<Real> compute_fisher_matrix(const FeatureMap& phi, const Policy& f, const Vector& d);

/// Computes the Moore-Penrose inverse of the Fisher matrix of a tabular softmax policy.
/// @param F The result of compute_fisher_matrix for one-hot features.
/// @param f The policy, which is positive.
/// @param d The state visitation, which is exactly zero at each state that is never reached.
/// @return An enclosure of F^+.
/// @throws TooWide if the working precision is too low for the condition number of F.
Matrix<Real> compute_fisher_pseudo_inverse(const Matrix<Real>& F, const Policy& f, const Vector& d);

/// Computes the policy gradient
/// `L E_{s ~ d} E_{b ~ f} psi(s, b) (Qbar_tau(s, b) + tau ln f(b | s))`, where L = 1 / (1 - gamma).
/// @param mdp The min player's MDP against the fixed policy x.
/// @param phi The min player's features.
/// @param f The min player's policy.
/// @param d The state visitation d_sigma^{x,f}.
/// @param tau The weight of the entropy in Eq. 9, or zero for none.
/// @return The gradient of V_tau^{x,f}(sigma) in theta.
Vector compute_value_gradient(const Mdp& mdp, const FeatureMap& phi, const Policy& f,
                              const Vector& d, const Real& tau);

/// Runs the iteration step of Algorithm 1: natural policy gradient for the min player.
/// @param game The game.
/// @param x The max player's fixed policy.
/// @param eta The step size.
/// @param tau The weight of the entropy, or zero for none.
/// @param T The number of steps.
/// @return The iterates f^0, ..., f^T.
/// @throws TooWide if the working precision is too low.
/// @throws LimitError if the min player's action counts sum to more than max_parameter_count.
std::vector<Policy> run_iteration_step(const Game& game, const Policy& x, const Real& eta,
                                       const Real& tau, size_t T);

/// Runs Algorithm 1, Population Two-Player NPG.
/// @param game The game.
/// @param algorithm Algorithm::population, or Algorithm::entropy for the form of Section 4.1.
/// @param parameters K, T, T', eta and tau.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return (x^k, f^k, V_k) for k = 1, ..., K.
/// @throws InputError for Algorithm::online.
/// @throws TooWide if the working precision is too low.
/// @throws LimitError if the min player's action counts sum to more than max_parameter_count.
std::vector<OuterStep> run_algorithm_1(const Game& game, Algorithm algorithm,
                                       const Parameters& parameters, const Errata& errata = {});

/// The iterates and the output of Algorithm 2 or 4.
/// @tparam Strategy Vector for Algorithm 2, which runs at one state, and Policy for Algorithm 4.
template <class Strategy>
struct GreedyStepResult {
  /// (x_t, f_t) for t = 1, ..., T'.
  std::vector<PerPlayer<Strategy>> iterates;
  /// The average of the x_t, or x_{T'} if `last_iterate` (Algorithm 2) or `online_last_iterate`
  /// (Algorithm 4) is set in Errata.
  Strategy output;
};

/// Runs Algorithm 2, optimistic mirror descent, with the step sizes of Lemma 5.
/// @param A The stage matrix A_s of Eq. 6, with a row for each action of the max player.
/// @param T_prime The number of rounds T', at least 1.
/// @param L The effective horizon 1 / (1 - gamma).
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return The iterates and the max player's output.
/// @throws TooWide if the working precision is too low.
GreedyStepResult<Vector> run_algorithm_2(const Matrix<Real>& A, size_t T_prime, const Real& L,
                                         const Errata& errata = {});

/// Runs Algorithm 3, Online Two-Player NPG. It draws the same random numbers as OnlineSampler.
/// @param game The game, with its features.
/// @param parameters K, T, T', N, N', W, eta and the seed.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return (x^k, f^k, V_k) for k = 1, ..., K.
/// @throws InputError if N or N' is infinite.
/// @throws TooWide if the working precision is too low.
/// @throws LimitError if a player has more than max_parameter_count parameters.
std::vector<OuterStep> run_algorithm_3(const Game& game, const Parameters& parameters,
                                       const Errata& errata = {});

/// Runs Algorithm 4, the online greedy step with function approximation.
/// @param game The game, with its features.
/// @param previous_step The outer step whose policies have the value V_{k-1}, or null for V_0 = 0.
/// @param parameters T', N' and W.
/// @param random The source of the samples.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return The iterates and the max player's output.
/// @throws InputError if N' is infinite.
/// @throws TooWide if the working precision is too low.
/// @throws LimitError if a player has more than max_parameter_count parameters.
GreedyStepResult<Policy> run_algorithm_4(const Game& game, const OuterStep* previous_step,
                                         const Parameters& parameters, Random& random,
                                         const Errata& errata = {});

}  // namespace nashcert::reference
