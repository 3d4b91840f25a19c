/// @file
/// Solvers for v = r + gamma P v, where P is substochastic and 0 <= gamma < 1.

#pragma once

#include "nashcert/linalg/sparse_matrix.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/number/vector.hpp"

namespace nashcert {

/// Computes one entry of a matrix-vector product.
/// @param P The matrix.
/// @param row_index The index of the row.
/// @param v The vector, with one entry per column.
/// @return (P v)[row_index].
Real dot_row(const SparseMatrix<Real>& P, size_t row_index, RealSpan v);

/// Applies the affine operator whose fixed point solves the system.
/// @param P The transition matrix.
/// @param gamma The discount.
/// @param r The right-hand side.
/// @param v The operand.
/// @return r + gamma P v.
Vector apply_discounted_operator(const SparseMatrix<Real>& P, const Real& gamma, RealSpan r,
                                 RealSpan v);

/// Decides whether a system is solved in rational arithmetic.
/// @param P The transition matrix.
/// @param r The right-hand side.
/// @param exactness Whether an exact solution is required regardless of its cost.
/// @return True if `P` and `r` are exact, and either an exact solution is required or its estimated
///   size and cost are within the limits.
/// @throws LimitError if it is required and `P` has more than limits::exact_states rows.
bool should_solve_exactly(const SparseMatrix<Real>& P, RealSpan r, Exactness exactness = {});

/// Computes an uncertified solution, accurate to about the working precision.
/// @param P The transition matrix.
/// @param gamma The discount.
/// @param r The right-hand side.
/// @return The approximate solution, as balls of radius zero.
/// @throws LimitError if the system needs an LU factorisation that is too expensive.
Vector approximate_discounted_solution(const SparseMatrix<Real>& P, const Real& gamma, RealSpan r);

/// Encloses the fixed point of a gamma-contraction in the sup norm.
/// @param point Any point.
/// @param image An enclosure of the contraction's value at `point`.
/// @param gamma The contraction factor.
/// @return `point` with the error ||image - point|| / (1 - gamma) added to each radius.
Vector enclose_fixed_point(const Vector& point, const Vector& image, const Real& gamma);

/// Solves v = r + gamma P v.
/// @param P The transition matrix.
/// @param gamma The discount.
/// @param r The right-hand side.
/// @param exactness Whether an exact solution is required at any cost.
/// @return `r` if gamma is 0, the exact solution if should_solve_exactly() holds, and an enclosure
///   otherwise.
/// @throws LimitError if the system is too large.
Vector solve_discounted_system(const SparseMatrix<Real>& P, const Real& gamma, const Vector& r,
                               Exactness exactness = {});

/// Solves v = r + gamma P v for several right-hand sides r.
/// @param P The transition matrix.
/// @param gamma The discount.
/// @param right_hand_sides The vectors r.
/// @param exactness Whether exact solutions are required at any cost.
/// @return The exact or enclosed solution for each right-hand side.
/// @throws LimitError if the system is too large.
std::vector<Vector> solve_discounted_system(const SparseMatrix<Real>& P, const Real& gamma,
                                            const std::vector<Vector>& right_hand_sides,
                                            Exactness exactness = {});

/// Solves the transposed system d' = r' + gamma d'P.
/// @param P The transition matrix.
/// @param gamma The discount.
/// @param r The source term of each state.
/// @param exactness Whether an exact solution is required at any cost.
/// @return The exact or enclosed d. Entries of unreachable states are exactly zero.
/// @throws LimitError if the system is too large.
Vector solve_discounted_flow(const SparseMatrix<Real>& P, const Real& gamma, const Vector& r,
                             Exactness exactness = {});

/// Finds the states that can have nonzero discounted flow.
/// @tparam T Real or double.
/// @param P The transition matrix, in which every stored entry stands for a positive probability.
/// @param gamma The discount. If it is 0, no transition is followed.
/// @param start_weights The initial weight of each state.
/// @return For each state, whether it is reachable from a state with nonzero initial weight.
template <class T>
std::vector<bool> find_reachable_states(const SparseMatrix<T>& P, const Real& gamma,
                                        RealSpan start_weights);

}  // namespace nashcert
