#include "problem_shrinking.hpp"

#include "checking/falsification/instance_editor.hpp"
#include "nashcert/oracle/protocol.hpp"
#include "nashcert/proofs_checks/shrinking.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {
namespace {

using CandidateTest = std::function<ShrinkDecision(Instance&)>;

/// Ends a call of shrink_instance, which propagates only exceptions of the type Interrupted.
struct ShrinkPassEnded : Interrupted {
  explicit ShrinkPassEnded(bool restarts) : should_restart(restarts) {}
  bool should_restart;
};

/// Removes blocks of n/2, n/4, ... of the n states, so that a large game does not need one solver
/// call for each state. Returns false if `test_candidate` stopped the shrinking.
bool remove_state_blocks(Instance& instance, const CandidateTest& test_candidate) {
  constexpr size_t min_block_size = 4;
  for (size_t block_size = instance.game.states() / 2; block_size >= min_block_size;
       block_size /= 2) {
    for (size_t end = instance.game.states(); end >= block_size; end -= block_size) {
      if (instance.game.states() <= block_size) break;
      InstanceEditor editor(instance);
      for (size_t i = 1; i <= block_size; ++i) editor.remove_state(static_cast<Index>(end - i));
      try {
        Instance candidate = std::move(editor).build_instance();
        const ShrinkDecision decision = test_candidate(candidate);
        if (decision == ShrinkDecision::stop) return false;
        if (decision == ShrinkDecision::accept) instance = std::move(candidate);
      } catch (const Interrupted&) {
        throw;
      } catch (const std::exception&) {
        continue;  // As in shrink_instance, a candidate that cannot be built or solved is skipped.
      }
    }
  }
  return true;
}

bool has_same_size_and_discount(const Game& a, const Game& b) {
  return a.data().state_action_count() == b.data().state_action_count() && a.steps() == b.steps() &&
         surely_equal(a.gamma(), b.gamma());
}

/// Runs shrink_instance on `instance`. After a change of size or discount, it ends before the next
/// edit of a single number and returns true, since further states or actions may now be removable.
bool run_shrink_pass(Instance& instance, const CandidateTest& test_candidate) {
  bool has_changed_structure = false;
  try {
    shrink_instance(Instance(instance), get_task_parameters(), [&](Instance& candidate) {
      const bool is_structural = !has_same_size_and_discount(candidate.game, instance.game);
      if (has_changed_structure && !is_structural) throw ShrinkPassEnded(true);
      const ShrinkDecision decision = test_candidate(candidate);
      if (decision == ShrinkDecision::stop) throw ShrinkPassEnded(false);
      if (decision == ShrinkDecision::reject) return false;
      has_changed_structure = is_structural;
      instance = candidate;
      return true;
    });
  } catch (const ShrinkPassEnded& ending) {
    return ending.should_restart;
  }
  return false;
}

}  // namespace

void shrink_problem(Instance instance, const CandidateTest& test_candidate) {
  bool should_continue = remove_state_blocks(instance, test_candidate);
  while (should_continue) should_continue = run_shrink_pass(instance, test_candidate);
}

}  // namespace nashcert
