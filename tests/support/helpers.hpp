#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "nashcert/nashcert.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/testing/matchers.hpp"
#include "nashcert/zhao/setting.hpp"

namespace nashcert {

using ::testing::HasSubstr;
using testing::IsAtMost;
using testing::IsExactly;
using testing::IsNear;
using ::testing::Not;

/// Parses the literal `text` exactly.
inline Real make_real(const char* text) { return parse_real(text); }

/// Matches a Real that is within half a unit in the last place of the decimal `text`.
MATCHER_P(RoundsTo, text, "") {
  const std::string decimal = text;
  const Real tolerance =
      negative_power_of_ten(static_cast<int>(decimal.size() - decimal.find('.') - 1)) / 2;
  return surely_at_most(abs(arg - parse_real(decimal)), tolerance);
}

/// Parses a game from the JSON text `json`.
inline Game parse_test_game(const std::string& json) { return parse_json_game(json).instance.game; }
/// Reads the game in tests/cases/`name`.json.
inline Game read_test_game(const std::string& name) {
  return read_game(NASHCERT_ROOT "/tests/cases/" + name + ".json");
}

/// Generates a Garnet game with the default numbers of actions and successors.
inline Game make_garnet_game(size_t state_count, const char* discount = "9/10",
                             std::uint64_t seed = 1) {
  return generate("garnet", {{{"states", state_count}}, make_real(discount), seed});
}

/// Returns a generator of games with up to 4 states, rewards of either sign, and termination.
inline rc::Gen<Game> make_game_generator() {
  return testing::games({.max_state_count = 4, .beyond_paper_form = true});
}

/// Expects a RapidCheck property to hold. RC_PARAMS="seed=N max_success=M" overrides the seed
/// and the number of cases.
template <class Property>
void expect_property(const Property& property) {
  EXPECT_TRUE(rc::check(property));
}

/// Calls `function`, and returns the message of the Error that it throws, or "(nothing was thrown)"
/// if it returns normally.
template <class Error = InputError, class Function>
std::string capture_error_message(const Function& function) {
  try {
    function();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// Returns true if `u` and `v` have the same size, and a sup-norm distance that is proved to be at
/// most 10^-digits.
inline bool are_near(const Vector& u, const Vector& v, int digits) {
  return u.size() == v.size() && surely_at_most(sup_norm(u - v), negative_power_of_ten(digits));
}

/// Returns true if the enclosure `outer` is proved to contain `inner`.
inline bool is_enclosure_of(const Real& outer, const Real& inner) {
  return surely_at_most(outer.lower(), inner) && surely_at_most(inner, outer.upper());
}

/// Returns true if `u` and `v` have the same size, and every entry of u - v is exactly zero.
inline bool are_equal(const Vector& u, const Vector& v) {
  return u.size() == v.size() && sup_norm(u - v).is_zero();
}

}  // namespace nashcert
