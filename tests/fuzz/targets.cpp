// libFuzzer targets for each parser and for verify. NASHCERT_FUZZ_TARGET selects the target.
// Invalid input may throw InputError or LimitError. Any other failure is a bug.

#include <cstdlib>
#include <map>

#include "io/npz/npy.hpp"
#include "nashcert/nashcert.hpp"
#include "nashcert/oracle/protocol.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

void require_invariant(bool invariant) {
  if (!invariant) std::abort();
}

/// Checks that `game` can be written as JSON and parsed with the same transition count.
void check_json_round_trip(const Game& game) {
  const std::string text = to_json_text({{game}});
  require_invariant(parse_json_game(text).instance.game.transition_count() ==
                    game.transition_count());
}

const Game& get_test_game() {
  static const Game game = generate("big-match");
  return game;
}

void fuzz_number_parser(const std::string& text) {
  const Real x = parse_real(text);
  require_invariant(surely_equal(parse_real(format_exact_fraction(x.to_fraction())), x));
}

void fuzz_prism_parser(const std::string& text) {
  std::vector<std::string_view> file_texts = split_text(text, '%');
  file_texts.resize(4);
  const auto get_file_text = [&](size_t i) { return to_utf8_text(std::string(file_texts[i])); };
  check_json_round_trip(parse_prism(
      {get_file_text(0), get_file_text(1), get_file_text(2), get_file_text(3)}, {.discount = 0}));
}

void fuzz_verifier(const std::string& text) {
  const SolutionData solution = read_solution(get_test_game(), Json::parse(text));
  if (verify(get_test_game(), solution)) return;
  require_invariant(surely_at_most(Real(solution.lower[0]), 5) &&
                    surely_at_most(5, Real(solution.upper[0])));
}

/// Passes `bytes` to the .npy parser directly. The npz target rarely exercises that parser, because
/// a mutated archive fails the zip checksum first.
void fuzz_npy_parser(const std::string& bytes) {
  const NpyArray array(bytes);
  const NumberArray numbers = array.as_numbers();
  check_json_round_trip(
      from_arrays({.reward = numbers, .transition = numbers, .missing_mass_terminates = true}, {}));
}

using FuzzTarget = void (*)(const std::string&);

FuzzTarget select_fuzz_target() {
  const std::map<std::string, FuzzTarget> targets{
      {"number", fuzz_number_parser},
      {"json",
       [](const std::string& text) {
         check_json_round_trip(parse_json_game(to_utf8_text(text)).instance.game);
       }},
      {"nfg",
       [](const std::string& text) { check_json_round_trip(parse_nfg(to_utf8_text(text))); }},
      {"csv",
       [](const std::string& text) { check_json_round_trip(parse_csv_game(to_utf8_text(text))); }},
      {"prism", fuzz_prism_parser},
      {"npz", [](const std::string& bytes) { check_json_round_trip(parse_npz(bytes)); }},
      {"npy", fuzz_npy_parser},
      {"reply",
       [](const std::string& text) {
         parse_response(generate_conformance_problem(Task::nash_value, 0, 2), text);
       }},
      {"verify", fuzz_verifier}};
  const char* target_name = std::getenv("NASHCERT_FUZZ_TARGET");
  return targets.at(target_name != nullptr ? target_name : "json");
}

}  // namespace
}  // namespace nashcert

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer requires this function name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const nashcert::FuzzTarget target = nashcert::select_fuzz_target();
  try {
    target({data, size});
  } catch (const nashcert::InputError&) {
    return 0;
  } catch (const nashcert::LimitError&) {
    return 0;
  }
  return 0;
}
