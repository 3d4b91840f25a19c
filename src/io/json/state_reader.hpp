#pragma once

#include "nashcert/game/builder.hpp"
#include "nashcert/io/state_index.hpp"
#include "tokens.hpp"

namespace nashcert {

/// Reads the objects of a game file's "states" list into a builder, reusing its buffers.
class JsonStateReader {
 public:
  explicit JsonStateReader(const StateIndex& state_index) : state_index_(state_index) {}

  /// Adds the state whose JSON object is `text` to `builder`. simdjson::SIMDJSON_PADDING bytes must
  /// be readable after `text`.
  void read_state(std::string_view text, const std::string& state_name, GameBuilder& builder);

 private:
  struct Shape {
    size_t row_count = 0;
    size_t column_count = 0;
  };

  Shape read_matrix(ondemand::value value, std::string_view key, const auto& read_entry);
  void read_outcomes(ondemand::value value);
  void read_member(std::string_view key, ondemand::value value);

  const StateIndex& state_index_;
  ondemand::parser parser_;
  const std::string* state_name_ = nullptr;
  PerPlayer<ActionDetails> details_;
  Real terminal_value_;
  std::optional<Shape> reward_shape_;
  std::optional<Shape> next_shape_;
  std::vector<Fraction> rewards_;
  std::vector<Outcome> outcomes_;
  std::vector<size_t> row_ends_;
  std::vector<Index> row_states_;
};

/// Appends `key` to `seen_keys`. Throws InputError if `seen_keys` already contains it.
void record_unique_key(std::vector<std::string_view>& seen_keys, std::string_view key);

}  // namespace nashcert
