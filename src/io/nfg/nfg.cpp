// Reads and writes Gambit's .nfg format. Player 1 maximises unless --row-player min is set. Player
// 1's strategy index varies fastest in the list of payoffs.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/normal_form_game.hpp"
#include "io/row_player.hpp"
#include "nashcert/io/csv.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Splits text into braces, quoted strings and bare tokens. A comma is treated as whitespace.
class NfgTokeniser {
 public:
  explicit NfgTokeniser(std::string_view text) : text_(text) {}

  /// Skips whitespace and commas, and returns the next character, or '\0' at the end of the text.
  char peek_character() {
    offset_ = std::min(text_.find_first_not_of(" \t\r\n,", offset_), text_.size());
    return offset_ == text_.size() ? '\0' : text_[offset_];
  }

  bool is_at_end() { return peek_character() == '\0' && offset_ == text_.size(); }

  bool consume_symbol(char symbol) {
    if (peek_character() != symbol) return false;
    ++offset_;
    return true;
  }

  void expect_symbol(char symbol) {
    if (consume_symbol(symbol)) return;
    throw InputError(fmt::format("expected the symbol '{}'; got {}", symbol,
                                 is_at_end() ? "the end of the file" : quote_text(read_token())));
  }

  std::string_view read_token() {
    if (is_at_end()) throw InputError("unexpected end of file; expected a number or a keyword");
    const size_t token_begin = std::exchange(
        offset_, std::min(text_.find_first_of(" \t\r\n,{}\"", offset_ + 1), text_.size()));
    return text_.substr(token_begin, offset_ - token_begin);
  }

  std::string read_string() {
    expect_symbol('"');
    std::string text;
    for (; offset_ < text_.size() && text_[offset_] != '"'; ++offset_) {
      const std::string_view escape_sequence = text_.substr(offset_, 2);
      if (escape_sequence == "\\\"" || escape_sequence == "\\\\") ++offset_;
      text += text_[offset_];
    }
    if (offset_++ == text_.size())
      throw InputError("unexpected end of file; expected a string's closing quote");
    return text;
  }

  std::vector<std::string> read_strings() {
    expect_symbol('{');
    std::vector<std::string> strings;
    while (!consume_symbol('}')) strings.push_back(read_string());
    return strings;
  }

  size_t read_count(size_t max_value, const char* description) {
    const size_t count = parse_count(read_token());
    if (count > max_value)
      throw InputError(
          fmt::format("expected {} from 0 to {}; got {}", description, max_value, count));
    return count;
  }

  std::string format_location() const {
    return fmt::format("line {}", std::ranges::count(text_.substr(0, offset_), '\n') + 1);
  }

 private:
  std::string_view text_;
  size_t offset_ = 0;
};

struct NfgFile {
  GameSetting setting;
  PerPlayer<size_t> strategy_counts;
  PerPlayer<ActionDetails> details;
  /// Both players' payoffs for each strategy profile.
  std::vector<PerPlayer<Real>> payoffs;
  std::vector<std::string> player_names;
};

void read_prologue(NfgTokeniser& tokeniser, NfgFile& file) {
  for (const char* expected_token : {"nfg", "1"}) {
    const std::string_view token = tokeniser.read_token();
    if (to_lower_case(token) == expected_token) continue;
    throw InputError("the header has the token " + quote_text(token) +
                     "; expected an .nfg file to start with NFG 1 R");
  }
  tokeniser.read_token();
  file.setting.title = tokeniser.read_string();
  file.player_names = tokeniser.read_strings();
  if (file.player_names.size() != 2)
    throw InputError(fmt::format("the game has {} players; expected 2", file.player_names.size()));
  tokeniser.expect_symbol('{');
  for (const Player player : both_players) {
    std::vector<std::string>& labels = file.details[player].labels;
    const bool has_labels = tokeniser.peek_character() == '{';
    if (has_labels) labels = tokeniser.read_strings();
    const size_t strategy_count =
        has_labels ? labels.size() : tokeniser.read_count(limits::actions, "a strategy count");
    file.strategy_counts[player] = strategy_count;
    // Gambit allows missing, empty or repeated labels. Unless the labels are all distinct, they are
    // replaced by Gambit's 1-based strategy numbers.
    if (std::set(labels.begin(), labels.end()).size() < strategy_count) {
      if (!std::ranges::all_of(labels, &std::string::empty)) {
        file.setting.notes.push_back(
            fmt::format("The {} player's action labels are not unique, so they were replaced by "
                        "the numbers 1, 2, and so on.",
                        to_name(player)));
      }
      labels = tabulate(strategy_count, [](size_t i) { return std::to_string(i + 1); });
    }
    if (are_default_labels(labels)) labels.clear();
  }
  tokeniser.expect_symbol('}');
  if (tokeniser.peek_character() == '"') tokeniser.read_string();
}

NfgFile read_nfg_file(NfgTokeniser& tokeniser) {
  NfgFile file;
  read_prologue(tokeniser, file);
  const auto read_payoff_pair = [&] {
    return PerPlayer<Real>{parse_real(tokeniser.read_token()), parse_real(tokeniser.read_token())};
  };
  std::vector<PerPlayer<Real>> outcomes;
  if (tokeniser.consume_symbol('{')) {
    for (outcomes.emplace_back(); !tokeniser.consume_symbol('}'); tokeniser.expect_symbol('}')) {
      tokeniser.expect_symbol('{');
      tokeniser.read_string();
      outcomes.push_back(read_payoff_pair());
    }
  }
  while (file.payoffs.size() < file.strategy_counts.max * file.strategy_counts.min) {
    file.payoffs.push_back(
        outcomes.empty() ? read_payoff_pair()
                         : outcomes[tokeniser.read_count(outcomes.size() - 1, "an outcome index")]);
  }
  if (!tokeniser.is_at_end()) {
    throw InputError(fmt::format(
        "the file has more entries than its {} strategy profiles; expected the end of the file, "
        "but got {}",
        file.payoffs.size(), quote_text(tokeniser.read_token())));
  }
  return file;
}

std::string quote_nfg_string(std::string_view text) {
  std::string quoted_text = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted_text += '\\';
    quoted_text += character;
  }
  return quoted_text + '"';
}

}  // namespace

Game parse_nfg(std::string_view text, const ReadOptions& options) {
  NfgTokeniser tokeniser(text);
  NfgFile file = with_error_context([&] { return tokeniser.format_location(); },
                                    [&] { return read_nfg_file(tokeniser); });
  // The payoff matrix always has Gambit's first player as the row player, so roles.reverses_order
  // is ignored, and --row-player max is not checked against the players' names.
  const PlayerRoles roles(
      file.player_names[0], file.player_names[1],
      {.row_player = options.row_player == Player::min ? options.row_player : std::nullopt});
  const Player payoff_player =
      options.row_player == Player::min && roles.uses_second_payoff ? Player::min : Player::max;
  if (roles.note && file.player_names[0] != file.player_names[1])
    file.setting.notes.push_back(*roles.note);
  const auto sum_payoffs = [&](size_t profile_index) {
    return file.payoffs[profile_index].max + file.payoffs[profile_index].min;
  };
  const auto get_payoff = [&](size_t a, size_t b) {
    const size_t profile_index = b * file.strategy_counts.max + a;
    if (!surely_equal(sum_payoffs(profile_index), sum_payoffs(0))) {
      const auto format_strategy = [&](Player player, size_t i) {
        const std::vector<std::string>& labels = file.details[player].labels;
        if (labels.empty()) return std::to_string(i);
        return is_numeric(labels[i]) ? labels[i] : quote_text(labels[i]);
      };
      throw InputError(fmt::format(
          "the game is not zero-sum or constant-sum: the payoffs sum to {} at the strategies ({}, "
          "{}), and to {} at ({}, {}); expected equal sums",
          format_certified_digits(sum_payoffs(profile_index), 17), format_strategy(Player::max, a),
          format_strategy(Player::min, b), format_certified_digits(sum_payoffs(0), 17),
          format_strategy(Player::max, 0), format_strategy(Player::min, 0)));
    }
    return file.payoffs[profile_index][payoff_player].to_fraction();
  };
  if (!file.payoffs.empty() && !sum_payoffs(0).is_zero()) {
    file.setting.notes.push_back(fmt::format(
        "The two players' payoffs sum to {} for every joint action, so the game is equivalent to a "
        "zero-sum game. The reported values are the payoffs of the file's {} player.",
        format_lossless_number(sum_payoffs(0)), payoff_player == Player::max ? "first" : "second"));
  }
  return make_normal_form_game({file.strategy_counts.max, file.strategy_counts.min, get_payoff},
                               file.details, file.setting, options);
}

void write_nfg(Output& out, const Game& game) {
  if (game.states() != 1 || (game.transition_count() > 0 && !game.gamma().is_zero())) {
    throw InputError(
        fmt::format("an .nfg file requires one state that terminates after one step; got {} "
                    "states, {} transitions and the discount {}",
                    game.states(), game.transition_count(), format_lossless_number(game.gamma())));
  }
  out << "NFG 1 R " << quote_nfg_string(game.setting().title) << " { \"max\" \"min\" }\n{";
  for (const Player player : both_players) {
    out << " {";
    for (size_t i = 0; i < game.action_count(player, 0); ++i)
      out << " " << quote_nfg_string(game.action_name(player, 0, i));
    out << " }";
  }
  out << " }\n\"Written by nashcert " NASHCERT_VERSION "\"\n\n";
  for (size_t b = 0; b < game.column_count(0); ++b) {
    for (size_t a = 0; a < game.row_count(0); ++a) {
      const Real payoff = game.reward(game.state_action_index(0, a, b));
      out << format_exact_fraction(payoff.to_fraction()) << " "
          << format_exact_fraction((-payoff).to_fraction()) << "\n";
    }
  }
}

}  // namespace nashcert
