#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "certificate/float_q.hpp"
#include "domain_decomposition.hpp"
#include "gauss_seidel.hpp"
#include "nashcert/linalg/float_linear_solver.hpp"
#include "solver/float_iterate.hpp"
#include "solver/matrix_game/float_stage_game.hpp"

namespace nashcert {

/// The float64 implementation of DecomposableModel. It updates `iterate` in place.
class FloatModel final : public DecomposableModel {
 public:
  FloatModel(const Scc& scc, SolverContext& context, FloatIterate& iterate, double gamma,
             double tolerance, double reward_magnitude, bool is_turn_based)
      : DecomposableModel(scc, context, SolverMethod::newton_float64),
        iterate_(iterate),
        target_gamma_(gamma),
        gamma_(gamma),
        tolerance_(tolerance),
        reward_magnitude_(reward_magnitude),
        is_turn_based_(is_turn_based),
        residual_(scc.states().size()) {}

  double get_log2_residual(size_t i) const override { return std::log2(std::abs(residual_[i])); }
  PerPlayer<std::vector<double>>& policies() { return iterate_.probabilities; }

  std::unique_ptr<DecomposableModel> make_submodel(const Scc& subdomain) override {
    auto model = std::make_unique<FloatModel>(subdomain, context(), iterate_, target_gamma_,
                                              tolerance_, q_magnitude_, false);
    model->save_values(initial_point);
    return model;
  }

  double run_sweep(PolicyUpdateMode mode) override {
    const std::span<const Index> states = scc().states();
    parallel_for(states.size(), get_state_grain_size(scc().game), [&](size_t i) {
      residual_[i] = solve_float_stage_game(scc().game, states[i], gamma_, iterate_.v, q_magnitude_,
                                            mode, iterate_.probabilities) -
                     iterate_.v[states[i]];
    });
    residual_norm_ = 0;
    q_magnitude_ = reward_magnitude_;
    for (size_t i = 0; i < states.size(); ++i) {
      if (!snapshots_[initial_point].empty())
        residual_[i] += (target_gamma_ - gamma_) * snapshots_[initial_point][i];
      if (!(std::abs(residual_[i]) <= residual_norm_)) residual_norm_ = std::abs(residual_[i]);
      q_magnitude_ = std::max(q_magnitude_, std::abs(iterate_.v[states[i]]));
    }
    return std::log2(residual_norm_);
  }

  void evaluate_policies() override {
    SparseMatrix<double> P =
        scc().build_float_kernel(iterate_.probabilities, linear_solver_.release_system());
    if (!P.column_indices.empty()) {
      // The next Newton residual is about the square of the current one, so the linear solve needs
      // only a relative tolerance proportional to the current residual.
      const double relative_tolerance =
          std::max(residual_norm_ / reward_magnitude_ / 10, tolerance_ / residual_norm_ / 20);
      linear_solver_.set_system(std::move(P), gamma_);
      residual_ = linear_solver_.solve(residual_, std::clamp(relative_tolerance, 1e-9, 1e-3));
    }
    for (size_t i = 0; i < residual_.size(); ++i) {
      if (std::isfinite(residual_[i])) iterate_.v[scc().states()[i]] += residual_[i];
    }
  }

  // Gauss-Seidel sweeps run only on a turn-based SCC with at least gauss_seidel_min_state_count
  // states. Newton's method alone is faster on a rapidly mixing game, so the sweeps are skipped at
  // iteration 0 unless the start is cold and the rewards are sparse, and at iterations 1 to 5
  // unless the linear solver needed LU factors.
  void apply_presmoothing(int iteration) override {
    if (!is_turn_based_ || residual_.size() < context().options().gauss_seidel_min_state_count)
      return;
    if (iteration == 0 ? !is_cold_start_with_sparse_rewards()
                       : iteration < 6 && !linear_solver_.has_factors())
      return;
    context().record_method(SolverMethod::gauss_seidel);
    if (!gauss_seidel_) gauss_seidel_.emplace(scc());
    if (iteration == 0) return gauss_seidel_->relax_values(gamma_, 0, 60, iterate_.v);
    const double residual_norm = std::exp2(run_sweep(PolicyUpdateMode::both));
    gauss_seidel_->relax_values(gamma_, std::max(1e-5 * residual_norm, 2e-15 * q_magnitude_), 12,
                                iterate_.v);
  }

  double get_log2_tolerance() const override {
    return std::log2(std::max(tolerance_, q_magnitude_ * 4e-15));
  }
  double get_log2_noise_floor() const override { return std::log2(q_magnitude_ * 1e-12); }
  bool is_within_tolerance() const { return residual_norm_ <= tolerance_; }

  void set_log2_effective_horizon(std::optional<double> log2_effective_horizon) override {
    gamma_ = log2_effective_horizon ? 1 - std::exp2(-*log2_effective_horizon) : target_gamma_;
  }

  void save_values(Snapshot snapshot) override {
    snapshots_[snapshot] = scc().gather_values(iterate_.v);
  }

  void restore_values(Snapshot snapshot) override {
    scc().scatter_values(snapshots_[snapshot], iterate_.v);
  }

 private:
  /// Returns true if `iterate_.v` is zero on the SCC, and the number of nonzero rewards is below
  /// 1/16 of its state count.
  bool is_cold_start_with_sparse_rewards() const {
    const GameData& data = scc().game.data();
    size_t nonzero_reward_count = 0;
    for (const Index s : scc().states()) {
      if (iterate_.v[s] != 0) return false;
      for (size_t entry_index = data.state_action_offsets[s];
           entry_index < data.state_action_offsets[s + 1]; ++entry_index)
        nonzero_reward_count += data.float_reward[entry_index] != 0 ? 1 : 0;
    }
    return 16 * nonzero_reward_count < residual_.size();
  }

  FloatIterate& iterate_;
  double target_gamma_;
  double gamma_;
  double tolerance_;
  double reward_magnitude_;
  bool is_turn_based_;
  double q_magnitude_ = 0;
  double residual_norm_ = 0;
  std::vector<double> residual_;
  std::array<std::vector<double>, 3> snapshots_;
  FloatLinearSolver linear_solver_;
  std::optional<GaussSeidelIteration> gauss_seidel_;
};

}  // namespace nashcert
