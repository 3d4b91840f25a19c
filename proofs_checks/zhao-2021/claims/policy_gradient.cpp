// Lemmas 3 and 8: the policy gradient theorem, without and with entropy. The analytic gradient is
// compared with forward-mode derivatives, which are computed independently of it.

#include "nashcert/population/derivative.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/gradient.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns the coordinate directions, or one dense random direction if `f` has over 200 entries.
std::vector<Table> make_test_directions(const Experiment& experiment, const Policy& f) {
  Table direction = map_elements(f, [](const Vector& row) { return Vector(row.size()); });
  std::vector<Table> directions;
  constexpr size_t max_coordinate_count = 200;
  if (flatten_table(f).size() > max_coordinate_count) {
    Random random = experiment.make_random_generator();
    for (Vector& row : direction) {
      for (Real& entry : row) entry = random.draw_integer(-1000, 1000);
    }
    return {direction};
  }
  for (size_t s = 0; s < f.size(); ++s) {
    for (size_t b = 0; b < f[s].size(); ++b) directions.emplace_back(direction)[s][b] = 1;
  }
  return directions;
}

void compare_gradients(Experiment& experiment, Evidence& evidence, const Probe& probe,
                       const Real& tau, const Table& analytic_gradient) {
  const std::vector<Table> directions = make_test_directions(experiment, probe.f);
  const Vector derivatives = compute_directional_derivatives(
      probe.mdp, probe.f, tau, experiment.game().sigma(), directions,
      tau.is_zero() ? select_probe_exactness(experiment.game()) : Exactness::where_cheap);
  const Vector gradient = flatten_table(analytic_gradient);
  for (size_t i = 0; i < directions.size(); ++i) {
    evidence.at(probe.label).equal(derivatives[i], dot(gradient, flatten_table(directions[i])));
  }
}

void check_lemma_3(Experiment& experiment, Evidence& evidence) {
  for (const Probe& probe : experiment.probes()) {
    const Vector& d = probe.visitation();
    const Table gradient = policy_gradient(probe.mdp, probe.f, d, probe.advantage());
    compare_gradients(experiment, evidence, probe, 0, gradient);
    evidence.equal(policy_gradient(probe.mdp, probe.f, d, mean_q_values(probe.mdp, probe.value())),
                   gradient);
  }
}

void check_lemma_8(Experiment& experiment, Evidence& evidence) {
  const Real tau = parameters_of(experiment).tau;
  for (const Probe& probe : experiment.probes("entropy")) {
    const Vector d = visitation(probe.mdp, probe.f, experiment.game().sigma());
    const Table Abar =
        soft_mean_advantages(probe.mdp, probe.f, tau, soft_value(probe.mdp, probe.f, tau));
    const Table gradient = policy_gradient(probe.mdp, probe.f, d, Abar);
    compare_gradients(experiment, evidence, probe, tau, gradient);
    const Table eq_33 = tabulate(d.size(), [&](size_t s) {
      return tabulate(Abar[s].size(), [&](size_t b) {
        return probe.mdp.effective_horizon() * d[s] * probe.f[s][b] * Abar[s][b];
      });
    });
    evidence.equal(eq_33, gradient);
  }
}

}  // namespace

Claims policy_gradient_claims() {
  return {{.id = "lemma-3",
           .title = "Policy gradient theorem",
           .aliases = {"eq-14", "eq-15"},
           .reference = "Lemma 3 (Eq. 14 and 15), Appendix A",
           .statement = append_notation(
               "For a fixed `x`, the gradient of the value with respect to the min player's "
               "softmax parameters is `grad V^{x,f}(sigma) = L sum_s d_sigma(s) sum_b f(b|s) "
               "psi(s,b) Qbar(s,b)`. The equation also holds with `Abar` in place of `Qbar`.",
               {"`Qbar(s,b)` and `Abar(s,b)` are the Q-value and the advantage of the min player's "
                "action `b` at state `s`, averaged over the max player's action under `x`.",
                notation::score, notation::visitation, notation::pair_value, notation::sigma_mean,
                notation::L}),
           .check = check_lemma_3},
          {.id = "lemma-8",
           .title = "Policy gradient with entropy regularisation",
           .algorithm = "entropy",
           .aliases = {"eq-25", "eq-33"},
           .reference = "Lemma 8 (Eq. 25 and 33), Appendix B.1",
           .statement = append_notation(
               "For a fixed `x`, the gradient of the regularised value with respect to the min "
               "player's parameters is `grad V_tau(sigma) = L sum_s d_sigma(s) sum_b f(b|s) "
               "psi(s,b) Abar_tau(s,b)`. For a tabular softmax policy, the entry `(s,b)` of that "
               "gradient is `L d_sigma(s) f(b|s) Abar_tau(s,b)`.",
               {notation::soft_value,
                "`Abar_tau(s,b) = Qbar_tau(s,b) + tau ln f(b|s) - V_tau(s)` is the regularised "
                "advantage.",
                notation::soft_q, notation::score, notation::visitation, notation::sigma_mean,
                notation::L}),
           .check = check_lemma_8}};
}

}  // namespace nashcert
