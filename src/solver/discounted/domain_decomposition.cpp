#include "domain_decomposition.hpp"

#include "discount_continuation.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Marks the states whose residual in the last sweep exceeds 2^log2_threshold.
void mark_large_residuals(const DecomposableModel& model, double log2_threshold,
                          std::vector<char>& is_marked) {
  const std::span<const Index> states = model.scc().states();
  for (size_t i = 0; i < states.size(); ++i) {
    if (model.get_log2_residual(i) > log2_threshold) is_marked[states[i]] = 1;
  }
}

/// Solves each SCC of the subgraph of states within `radius` transitions of a marked state.
void solve_neighbourhoods(DecomposableModel& model, std::vector<char> is_marked, int radius) {
  const Scc& scc = model.scc();
  for (int distance = 0; distance < radius; ++distance) {
    const std::vector<char> was_marked = is_marked;
    for (const Index s : scc.states()) {
      if (was_marked[s] == 0) continue;
      for (const Index t : scc.game.successors(s)) {
        if (scc.components.component_index[t] == scc.index) is_marked[t] = 1;
      }
    }
  }
  const SccDecomposition subdomains(scc.game.states(), [&](Index s) {
    return is_marked[s] != 0 ? scc.game.successors(s) : std::span<const Index>();
  });
  for (size_t subdomain_index = 0; subdomain_index < subdomains.component_count();
       ++subdomain_index) {
    if (is_marked[subdomains.nodes(subdomain_index)[0]] != 0)
      solve_subproblem(model, {scc.game, subdomains, subdomain_index});
  }
}

}  // namespace

bool solve_subproblem(DecomposableModel& model, const Scc& subdomain) {
  constexpr int max_slow_iterations = 10;
  const std::unique_ptr<DecomposableModel> submodel = model.make_submodel(subdomain);
  if (run_newton(*submodel, max_slow_iterations)) return true;
  submodel->restore_values(NewtonModel::initial_point);
  if (run_discount_continuation(
          *submodel, {.max_attempt_count = 2, .min_step_size = 0x1p-10, .max_step_count = 400}))
    return true;
  submodel->restore_values(NewtonModel::initial_point);
  return false;
}

bool is_large_scc(const Scc& scc, const SolverOptions& options) {
  const size_t state_count = scc.states().size();
  return state_count >= options.large_scc_min_state_count &&
         (scc.game.states() - 1) / state_count < options.large_scc_max_state_ratio;
}

bool solve_local_subproblems(DecomposableModel& model) {
  constexpr int max_round_count = 12;
  double log2_residual = model.run_sweep(PolicyUpdateMode::both);
  for (int round = 0, stalled_count = 0; !(log2_residual <= model.get_log2_tolerance());) {
    check_interrupt();
    model.context().record_method(SolverMethod::domain_decomposition);
    std::vector<char> is_marked(model.scc().game.states());
    const double log2_threshold = std::max(log2_residual - 10, model.get_log2_noise_floor());
    mark_large_residuals(model, log2_threshold, is_marked);
    model.save_values(NewtonModel::safeguard_point);
    model.evaluate_policies();
    const double previous_log2_residual =
        std::exchange(log2_residual, model.run_sweep(PolicyUpdateMode::both));
    if (log2_residual < previous_log2_residual - 1) continue;
    if (log2_residual <= model.get_log2_noise_floor()) return true;
    if (++round > max_round_count) return false;
    mark_large_residuals(model, std::max(log2_threshold, log2_residual - 10), is_marked);
    model.restore_values(NewtonModel::safeguard_point);
    solve_neighbourhoods(model, std::move(is_marked), 1 + round * round / 2);
    log2_residual = model.run_sweep(PolicyUpdateMode::both);
    stalled_count = log2_residual == previous_log2_residual ? stalled_count + 1 : 0;
    if (stalled_count == 2) return false;
  }
  return true;
}

}  // namespace nashcert
