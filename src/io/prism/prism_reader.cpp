// Reads the explicit export of PRISM and PRISM-games: a Markov chain, an MDP or a two-player game.
//
// A .tra line is `s k t p label`: choice k of state s has next state t with probability p. A Markov
// chain has no k. In a turn-based game s is `s:player`, and in a concurrent game the label contains
// both actions. A .trew line `s k t r` sets the reward of that transition, which defaults to 0. A
// .srew line `s r` sets a state's reward. These three files start with a line of counts, after any
// comments. A .lab file starts with `0="init" 1="deadlock" ...`, and its line `s: i j` assigns the
// labels i and j to state s.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "io/discount.hpp"
#include "io/labelled_state_builder.hpp"
#include "io/row_player.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"
#include "prism_syntax.hpp"

namespace nashcert {
namespace {

[[noreturn]] void throw_malformed_line(const PrismTokens& tokens, std::string_view expected_form) {
  throw InputError(fmt::format("the line {} is malformed; expected the form \"{}\"",
                               quote_text(fmt::format("{}", fmt::join(tokens, " "))),
                               expected_form));
}

void require_prism_options(const PrismExport& files, const ReadOptions& options) {
  if (options.reach && options.rewards) {
    throw InputError(fmt::format(
        "--reach {} with --rewards {} is not supported. It denotes PRISM's R=? [F ...], the "
        "expected reward until the label, which differs from the total reward: it is infinite if "
        "the label is reached with probability below 1. Omit --rewards for the probability of "
        "reaching the label, or pass --discount 1 instead of --reach for the total reward",
        quote_text(*options.reach), quote_text(*options.rewards)));
  }
  if (options.reach && (options.average || !surely_equal(options.discount.value_or(1), 1))) {
    throw InputError(
        "--reach computes a probability, so it is incompatible with --average or a discount below "
        "1; got " +
        (options.average ? "--average"
                         : "--discount " + format_lossless_number(options.discount.value_or(1))));
  }
  if (!options.reach && files.transition_rewards.empty() && files.state_rewards.empty()) {
    throw InputError(
        "the export has no rewards; expected a .trew or .srew file with the same name, optionally "
        "numbered, in the same directory, or the option --reach LABEL");
  }
}

class PrismReader {
 public:
  Game read_game(const PrismExport& files, const ReadOptions& options) {
    const std::string model_type = find_prism_comment(files.transitions, "# Transitions (", ")");
    if (!std::ranges::contains(std::array{"", "DTMC", "MDP", "SMG", "STPG", "CSG"}, model_type)) {
      throw InputError("the model's type is " + quote_text(model_type) +
                       "; expected DTMC, MDP, SMG, STPG or CSG. Rates, intervals and observations "
                       "are not supported");
    }
    GameSetting setting{.discount = resolve_discount(options, std::nullopt)};
    require_prism_options(files, options);
    read_lines(".tra", files.transitions, std::bind_front(&PrismReader::read_transition, this));
    add_deadlock_loops(setting.notes);
    read_lines(".trew", files.transition_rewards,
               std::bind_front(&PrismReader::read_transition_reward, this));
    read_lines(".srew", files.state_rewards, [&](const PrismTokens& tokens) {
      if (tokens.size() != 2) throw_malformed_line(tokens, "state reward");
      std::optional<Real>& reward = states_[parse_state_index(tokens[0])].reward;
      if (std::exchange(reward, parse_real(tokens[1])))
        throw InputError(fmt::format("state {} has a second reward, {}; expected at most one",
                                     tokens[0], quote_text(tokens[1])));
    });
    read_state_names(files.states);
    add_player_notes(files.transitions, model_type, options, setting.notes);
    const auto states_by_label = read_state_labels(files.labels);
    Game game =
        build_game(std::move(setting), states_by_label.contains("init") ? states_by_label.at("init")
                                                                        : std::vector<size_t>());
    if (!options.reach) return game;
    if (states_by_label.contains(*options.reach))
      return make_reachability_game(game, states_by_label.at(*options.reach));
    if (states_by_label.empty()) {
      throw InputError("--reach " + quote_text(*options.reach) +
                       ": the export has no labels; expected its .lab file in the same directory");
    }
    const auto label_names = std::views::keys(states_by_label) | std::views::transform(quote_text);
    throw InputError(
        fmt::format("--reach: unknown label {}; expected one of {}",
                    quote_unknown_name(*options.reach, std::views::keys(states_by_label)),
                    fmt::join(label_names, ", ")));
  }

 private:
  struct Choice {
    std::vector<Outcome> outcomes;
    /// The transition rewards, keyed by next state.
    std::map<Index, Real> rewards;
    /// The player who selects this choice. It is unset in a concurrent game.
    std::optional<Player> acting_player;
    PerPlayer<std::string> actions;
    std::string label;
  };
  struct State {
    std::string name;
    std::optional<Real> reward;
    std::map<size_t, Choice> choices;
  };

  static std::string join_tokens(const PrismTokens& tokens, size_t first_index) {
    std::string text;
    for (size_t i = first_index; i < tokens.size(); ++i) text += tokens[i];
    return text;
  }

  /// Parses the first line of the .tra file: `states[:players] [choices] transitions`.
  void read_model_counts(const PrismTokens& tokens) {
    if (tokens.size() == 4)
      throw InputError(
          "the first line has 4 counts, as in a partially observable model; expected 2 or 3");
    is_chain_ = tokens.size() == 2;
    const PrismTokens counts = split_text(tokens[0], ':');
    has_players_ = counts.size() > 1;
    if (has_players_ && counts[1] != "1" && counts[1] != "2")
      throw InputError("the game has " + quote_text(counts[1]) + " players; expected 1 or 2");
    state_count_ = parse_count(tokens[0].substr(0, tokens[0].find(':')));
  }

  /// Calls `parse_line` on each line of `text` after the header. Throws InputError if the header's
  /// state count differs from state_count_, or its line count differs from the actual count.
  void read_lines(const char* extension, const std::string& text,
                  const PrismLineHandler& parse_line) {
    size_t expected_count = 0;
    size_t line_count = 0;
    const auto parse_header = [&](const PrismTokens& tokens) {
      if (extension == std::string_view(".tra")) read_model_counts(tokens);
      const size_t field_count = is_chain_ || extension == std::string_view(".srew") ? 2 : 3;
      if (tokens.size() != field_count)
        throw InputError(fmt::format("the first line has {} fields; expected {} counts",
                                     tokens.size(), field_count));
      if (const size_t count = parse_count(tokens[0].substr(0, tokens[0].find(':')));
          count != state_count_)
        throw InputError(fmt::format("the number of states is {}; expected {}, as in the .tra file",
                                     count, state_count_));
      expected_count = parse_count(tokens.back());
    };
    parse_prism_lines(extension, text, parse_header, [&](const PrismTokens& tokens) {
      ++line_count;
      parse_line(tokens);
    });
    if (line_count != expected_count) {
      throw InputError(
          fmt::format("the {0} file declares {1} lines, but has {2} after its header; expected {1}",
                      extension, expected_count, line_count));
    }
  }

  Index parse_state_index(std::string_view token) const {
    const size_t s = parse_count(token);
    if (const size_t state_limit = std::min(state_count_, limits::states); s >= state_limit)
      throw InputError(
          fmt::format("there is no state {}; expected an index below {}", s, state_limit));
    return static_cast<Index>(s);
  }

  /// Returns the `tokens` of a .tra or .trew line, with the choice 0 inserted for a Markov chain.
  /// Throws InputError if there are too few; `last_field` names the last token in that message.
  PrismTokens insert_chain_choice(PrismTokens tokens, const char* last_field) const {
    if (tokens.size() < (is_chain_ ? 3U : 4U))
      throw_malformed_line(tokens,
                           fmt::format("state {}next {}", is_chain_ ? "" : "choice ", last_field));
    if (is_chain_) return {tokens[0], "0", tokens[1], tokens[2]};
    return tokens;
  }

  void read_transition(const PrismTokens& line_tokens) {
    const PrismTokens tokens = insert_chain_choice(line_tokens, "probability");
    const size_t colon_offset = tokens[0].find(':');
    Choice& choice = states_[parse_state_index(tokens[0].substr(0, colon_offset))]
                         .choices[parse_count(tokens[1])];
    const std::string label = join_tokens(tokens, 4);
    std::optional<Player> acting_player = Player::max;
    if (colon_offset != std::string_view::npos) {
      const size_t player_index = parse_count(tokens[0].substr(colon_offset + 1));
      if (player_index > 1)
        throw InputError(fmt::format("the player must be 0 or 1; got {}", player_index));
      acting_player = both_players.at(player_index);
    } else if (has_players_ || label.starts_with('[') || label.starts_with('<')) {
      acting_player.reset();
      is_concurrent_ = true;
    }
    if (!choice.outcomes.empty() && label != choice.label) {
      throw InputError(fmt::format("choice {} has the label {}; expected {}, as on an earlier line",
                                   tokens[1], quote_text(label), quote_text(choice.label)));
    }
    if (!choice.outcomes.empty() && acting_player != choice.acting_player) {
      throw InputError(
          fmt::format("choice {} has the state and player {}; expected {}, as on an earlier line",
                      tokens[1], quote_text(tokens[0]),
                      !choice.acting_player                 ? "no player"
                      : choice.acting_player == Player::max ? "player 0"
                                                            : "player 1"));
    }
    choice.acting_player = acting_player;
    choice.label = label;
    choice.actions = acting_player ? PerPlayer<std::string>{"0", "0"} : parse_joint_action(label);
    if (acting_player) choice.actions[*acting_player] = tokens[1];
    choice.outcomes.push_back({parse_state_index(tokens[2]), parse_literal(tokens[3])});
    ++transition_count_;
  }

  /// Adds a self-loop to each state with no transitions, as PRISM does, and appends a note. Throws
  /// InputError if there are more than transition_count_ + 1 such states, to bound memory use.
  void add_deadlock_loops(std::vector<std::string>& notes) {
    const size_t deadlock_count = state_count_ - states_.size();
    if (deadlock_count == 0) return;
    if (deadlock_count > transition_count_ + 1) {
      throw InputError(fmt::format(
          "the first line declares {} states, but {} have transitions; expected at most {} states "
          "without transitions",
          state_count_, states_.size(), transition_count_ + 1));
    }
    for (Index s = 0; s < state_count_; ++s) {
      if (states_.contains(s)) continue;
      states_[s].choices[0] = {
          .outcomes = {{s, {{1, 1}}}}, .acting_player = Player::max, .actions = {"0", "0"}};
    }
    notes.push_back(fmt::format(
        "The PRISM export has {} without transitions. As in PRISM, {} given a self-loop.",
        format_count(deadlock_count, "state"),
        deadlock_count == 1 ? "that state was" : "each of them was"));
  }

  void read_transition_reward(const PrismTokens& line_tokens) {
    const PrismTokens tokens = insert_chain_choice(line_tokens, "reward");
    std::map<size_t, Choice>& choices = states_[parse_state_index(tokens[0])].choices;
    const auto choice = choices.find(parse_count(tokens[1]));
    if (choice == choices.end())
      throw InputError(
          fmt::format("the .tra file has no choice {} at state {}; expected rewards only for its "
                      "choices",
                      tokens[1], tokens[0]));
    const Real reward = parse_real(tokens[3]);
    if (!choice->second.rewards.emplace(parse_state_index(tokens[2]), reward).second)
      throw InputError(
          fmt::format("the transition to state {} has a second reward, {}; expected at most one",
                      tokens[2], quote_text(tokens[3])));
  }

  void read_state_names(const std::string& text) {
    parse_prism_lines(
        ".sta", text, [](const PrismTokens&) {},
        [&](const PrismTokens& tokens) {
          const size_t colon_offset = tokens[0].find(':');
          if (colon_offset == std::string_view::npos)
            throw_malformed_line(tokens, "state:(values)");
          states_[parse_state_index(tokens[0].substr(0, colon_offset))].name =
              join_tokens(tokens, 0).substr(colon_offset + 1);
        });
    const auto is_unnamed = [](const auto& entry) { return entry.second.name.empty(); };
    if (const auto state = std::ranges::find_if(states_, is_unnamed);
        !text.empty() && state != states_.end())
      throw InputError(fmt::format("the .sta file lacks state {}; expected a line for each state",
                                   state->first));
  }

  void add_player_notes(std::string_view text, const std::string& model_type,
                        const ReadOptions& options, std::vector<std::string>& notes) const {
    const std::string player_list = find_prism_comment(text, "# Players:", "");
    if (const PrismTokens player_names = split_text(player_list, ','); player_names.size() == 2) {
      notes.push_back(describe_players(player_names[0], player_names[1], options));
    } else if (model_type.empty() && !has_players_ && !is_chain_ && !is_concurrent_) {
      notes.emplace_back(
          "The PRISM export names neither a model type nor players, so it was read as an MDP. If "
          "it is a turn-based game, export it again with a version of PRISM-games after 3.2.1, "
          "because earlier versions omit the players.");
    }
  }

  static LabelledStateBuilder::Entry make_entry(size_t choice_index, const Choice& choice,
                                                const Real& state_reward) {
    std::set<Index> unmatched_states(std::from_range, std::views::keys(choice.rewards));
    auto transitions = map_elements(choice.outcomes, [&](const Outcome& outcome) {
      unmatched_states.erase(outcome.state);
      const auto reward = choice.rewards.find(outcome.state);
      return RewardedTransition{
          outcome, state_reward + (reward == choice.rewards.end() ? 0 : reward->second)};
    });
    if (!unmatched_states.empty()) {
      throw InputError(
          fmt::format("the .trew file has a reward for choice {} and next state {}, but the .tra "
                      "file has no such transition; expected rewards only for its transitions",
                      choice_index, *unmatched_states.begin()));
    }
    return with_error_context([&] { return fmt::format("choice {}", choice_index); },
                              [&] { return merge_transitions(std::move(transitions)); });
  }

  /// Names the actions of a turn-based `state` by their choice labels if those are all non-empty
  /// and distinct. Otherwise, and for a concurrent state, the action names are unchanged.
  static void apply_choice_labels(State& state) {
    std::set<std::string_view> labels;
    for (const auto& [choice_index, choice] : state.choices) {
      if (choice.acting_player && !choice.label.empty()) labels.insert(choice.label);
    }
    if (labels.size() < state.choices.size()) return;
    for (auto& [choice_index, choice] : state.choices)
      choice.actions[choice.acting_player.value()] = choice.label;
  }

  std::map<std::string, std::vector<size_t>> read_state_labels(
      const std::string& label_file_text) const {
    std::map<std::string, std::string, std::less<>> label_names_by_id;
    std::map<std::string, std::vector<size_t>> states_by_label;
    const auto parse_header = [&](const PrismTokens& tokens) {
      for (const std::string_view token : tokens) {
        const size_t equals_offset = token.find('=');
        if (equals_offset == std::string_view::npos)
          throw_malformed_line(tokens, "0=\"init\" 1=...");
        std::string name(token.substr(equals_offset + 1));
        std::erase(name, '"');
        states_by_label[name];
        label_names_by_id.emplace(token.substr(0, equals_offset), name);
      }
    };
    parse_prism_lines(".lab", label_file_text, parse_header, [&](const PrismTokens& tokens) {
      if (!tokens[0].ends_with(':')) throw_malformed_line(tokens, "state: labels");
      const size_t s = parse_state_index(tokens[0].substr(0, tokens[0].size() - 1));
      for (const std::string_view label_id : std::span(tokens).subspan(1)) {
        const auto name = label_names_by_id.find(label_id);
        if (name == label_names_by_id.end())
          throw InputError(fmt::format(
              "the first line has no label {}; expected one of the label ids {}",
              quote_text(label_id), fmt::join(std::views::keys(label_names_by_id), ", ")));
        states_by_label[name->second].push_back(s);
      }
    });
    return states_by_label;
  }

  Game build_game(GameSetting setting, const std::vector<size_t>& initial_states) {
    if (!initial_states.empty()) setting.rho.resize(state_count_);
    for (const size_t s : initial_states) setting.rho[s] += ratio(1, initial_states.size());
    GameBuilder builder;
    for (auto& [s, state] : states_) {
      const std::string name = state.name.empty() ? std::to_string(s) : state.name;
      apply_choice_labels(state);
      LabelledStateBuilder state_builder;
      with_error_context([&] { return format_state_location(name); },
                         [&] {
                           for (const auto& [choice_index, choice] : state.choices)
                             state_builder.add_entry(choice.actions) =
                                 make_entry(choice_index, choice, state.reward.value_or(0));
                         });
      state_builder.build_state(name, builder);
    }
    return std::move(builder).build_game(std::move(setting));
  }

  size_t state_count_ = 0;
  size_t transition_count_ = 0;
  bool is_chain_ = false;
  bool has_players_ = false;
  bool is_concurrent_ = false;
  std::map<size_t, State> states_;
};

}  // namespace

Game parse_prism(const PrismExport& files, const ReadOptions& options) {
  return apply_row_player(PrismReader().read_game(files, options), options);
}

}  // namespace nashcert
