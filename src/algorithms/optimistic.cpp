#include "nashcert/algorithms/optimistic.hpp"

namespace nashcert {

Real compute_max_step_size(const Real& effective_horizon) {
  return 1 / (1 + 10 * square(effective_horizon));
}

AdaptiveStepSize::AdaptiveStepSize(size_t action_count, size_t round_count,
                                   const Real& effective_horizon)
    : max_eta_(compute_max_step_size(effective_horizon)),
      log_term_(log(action_count * square(round_count))),
      variation_threshold_(square(log_term_ / (2 * max_eta_))),
      eta_(max_eta_) {}

bool AdaptiveStepSize::observe_loss(Vector loss) {
  const Real previous_variation = Z_;
  if (!last_loss_.empty()) Z_ = (Z_ + square(sup_norm(loss - last_loss_))).to_compact();
  last_loss_ = std::move(loss);
  if (is_capped(Z_)) return false;
  const Real root_sum =
      sqrt(clip_to_nonnegative_range(Z_)) + sqrt(clip_to_nonnegative_range(previous_variation));
  eta_ = log_term_ / max(root_sum, log_term_ / max_eta_);
  return true;
}

}  // namespace nashcert
