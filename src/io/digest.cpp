// A game's digest is sum_i c_i * x_i modulo the prime 2^62 - 57. The x_i are its action counts,
// rewards, probabilities and terminal values, and c_i is a pseudo-random function of the index of
// x_i. The digest detects accidental mismatches; no certificate depends on it.

#include <flint/ulong_extras.h>
#include <fmt/format.h>

#include "nashcert/io/solution_file.hpp"
#include "nashcert/support/random.hpp"

namespace nashcert {
namespace {

constexpr std::uint64_t digest_prime = (std::uint64_t{1} << 62U) - 57;

class ResidueSum {
 public:
  void add_term(std::uint64_t coefficient, const Integer& numerator, const Integer& denominator) {
    if (denominator != last_denominator_) {
      last_denominator_ = denominator;
      n_gcdinv(&inverse_, fmpz_fdiv_ui(denominator.raw(), digest_prime), digest_prime);
    }
    const mp_limb_t residue =
        multiply_residues(fmpz_fdiv_ui(numerator.raw(), digest_prime), inverse_);
    total = n_addmod(total, multiply_residues(coefficient, residue), digest_prime);
  }

  mp_limb_t total = 0;

 private:
  mp_limb_t multiply_residues(mp_limb_t a, mp_limb_t b) const {
    return n_mulmod2_preinv(a, b, digest_prime, reciprocal_);
  }

  Integer last_denominator_ = 1;
  mp_limb_t inverse_ = 1;
  mp_limb_t reciprocal_ = n_preinvert_limb(digest_prime);
};

mp_limb_t compute_state_residue(const Game& game, size_t s, std::uint64_t state_seed) {
  const GameData& data = game.data();
  const auto& exact_data = data.exact();
  ResidueSum reward_sum;
  ResidueSum transition_sum;
  reward_sum.add_term(state_seed,
                      game.row_count(s) * (std::uint64_t{1} << 32U) + game.column_count(s), 1);
  for (size_t k = data.state_action_offsets[s]; k < data.state_action_offsets[s + 1]; ++k) {
    const std::uint64_t entry_seed = Random::derive_seed(state_seed, k);
    reward_sum.add_term(entry_seed, exact_data.reward[k].numerator,
                        exact_data.reward[k].denominator);
    for (size_t i = data.transition_offsets[k]; i < data.transition_offsets[k + 1]; ++i)
      transition_sum.add_term(Random::derive_seed(entry_seed, data.next_state[i]),
                              exact_data.weight[i], exact_data.total_weight[k]);
  }
  return n_addmod(reward_sum.total, transition_sum.total, digest_prime);
}

}  // namespace

std::string compute_digest(const Game& game) {
  ResidueSum sum;
  for (const auto& [s, value] : game.data().terminal_values)
    sum.add_term(Random::derive_seed(0, s), value.to_fraction().numerator,
                 value.to_fraction().denominator);
  for (size_t h = 0; h <= game.setting().later_step_data.size(); ++h) {
    const Game step_game = game.at_step(h);
    for (const mp_limb_t residue : parallel_tabulate(game.states(), 256, [&](size_t s) {
           return compute_state_residue(step_game, s, Random::derive_seed(h + 1, s));
         })) {
      sum.total = n_addmod(sum.total, residue, digest_prime);
    }
  }
  return fmt::format("{:016x}", sum.total);
}

}  // namespace nashcert
