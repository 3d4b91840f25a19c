#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(Npz, RoundTripsGameExactly) {
  expect_property([] {
    const Game game = generate_game_with_special_names();
    RC_ASSERT(to_json_text({{parse_npz(serialise_game(write_npz, game))}}) ==
              to_json_text({{game}}));
  });
}

}  // namespace
}  // namespace nashcert
