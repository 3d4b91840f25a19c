#include "nashcert/population/bellman.hpp"

#include "nashcert/population/values.hpp"

namespace nashcert {

Vector bellman_pair(const Mdp& mdp, const Policy& policy, RealSpan v) {
  const MarkovChain chain(mdp, policy);
  return apply_discounted_operator(chain.P, mdp.gamma, chain.r, v);
}

Vector bellman_best(const Mdp& mdp, RealSpan v) {
  return map_elements(mean_q_values(mdp, v), mdp.player == Player::min ? min_of : max_of);
}

}  // namespace nashcert
