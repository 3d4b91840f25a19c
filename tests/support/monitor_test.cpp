#include "nashcert/support/monitor.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Monitor, StopRequestInterruptsSolve) {
  set_monitor({[] { return true; }, nullptr});
  EXPECT_THROW(solve(read_test_game("big-match"), 10), Interrupted);
  set_monitor({});
}

}  // namespace
}  // namespace nashcert
