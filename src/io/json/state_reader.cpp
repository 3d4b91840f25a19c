#include "state_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

Literal read_literal(ondemand::value value) {
  const ondemand::json_type type = value.type();
  if (type == ondemand::json_type::number) return parse_literal(value.raw_json_token());
  if (type == ondemand::json_type::string)
    return parse_literal(std::string_view(value.get_string()));
  throw_unexpected_value("a number", read_json_tree(value));
}

Matrix<Real> read_feature_matrix(const Json& list) {
  const std::vector<Json>& rows = list.as_array();
  const size_t feature_count = rows.empty() ? 0 : rows[0].as_array().size();
  for (const Json& row : rows) {
    if (row.as_array().size() != feature_count)
      throw_unexpected_value(fmt::format("feature vectors of length {}", feature_count), row);
  }
  return {rows.size(), feature_count,
          [&](size_t a, size_t i) { return rows[a].items[i].as_real(); }};
}

}  // namespace

void record_unique_key(std::vector<std::string_view>& seen_keys, std::string_view key) {
  if (std::ranges::contains(seen_keys, key)) throw_repeated_key(key);
  seen_keys.push_back(key);
}

JsonStateReader::Shape JsonStateReader::read_matrix(ondemand::value value, std::string_view key,
                                                    const auto& read_entry) {
  const auto get_required_array = [&](ondemand::value list) {
    if (list.type() == ondemand::json_type::array) return ondemand::array(list.get_array());
    throw InputError(
        fmt::format("{}: {} must be a list of rows, each a list; got {} instead of a list",
                    format_state_location(*state_name_), key,
                    list.type() == ondemand::json_type::object
                        ? "an object"
                        : quote_text(trim_whitespace(list.raw_json_token()))));
  };
  Shape shape;
  for (auto row : get_required_array(value)) {
    size_t b = 0;
    for (auto entry : get_required_array(row.value())) {
      const auto format_location = [&] {
        return fmt::format("{}, {}",
                           format_action_location(*state_name_, details_, shape.row_count, b), key);
      };
      with_error_context(format_location, [&] { read_entry(entry.value()); });
      ++b;
    }
    if (shape.row_count == 0) shape.column_count = b;
    if (b != shape.column_count) {
      throw InputError(fmt::format(
          "{}: row {} of {} has {} entries, but row 0 has {}; expected equal lengths",
          format_state_location(*state_name_), shape.row_count, key, b, shape.column_count));
    }
    ++shape.row_count;
  }
  return shape;
}

void JsonStateReader::read_outcomes(ondemand::value value) {
  if (value.type() != ondemand::json_type::object)
    throw_unexpected_value("an object from state names to probabilities", read_json_tree(value));
  row_states_.clear();
  for (auto field : value.get_object()) {
    const std::string_view state_name = field.unescaped_key();
    row_states_.push_back(state_name == "$end" ? termination_state
                                               : state_index_.get_index(state_name));
    outcomes_.push_back({row_states_.back(), read_literal(field.value().value())});
  }
  if (row_states_.empty()) outcomes_.push_back({termination_state, {{1, 1}}});
  row_ends_.push_back(outcomes_.size());
  std::ranges::sort(row_states_);
  if (const auto state = std::ranges::adjacent_find(row_states_); state != row_states_.end())
    throw_repeated_key(*state == termination_state ? "$end" : state_index_.names()[*state]);
}

void JsonStateReader::read_member(std::string_view key, ondemand::value value) {
  if (key == "name") return;
  ActionDetails& details = details_[key.starts_with("max") ? Player::max : Player::min];
  const auto format_location = [&] {
    return fmt::format("{}, {}", format_state_location(*state_name_), key);
  };
  if (key == "reward") {
    reward_shape_ = read_matrix(
        value, key, [&](ondemand::value entry) { rewards_.push_back(read_literal(entry).value); });
  } else if (key == "next") {
    next_shape_ = read_matrix(value, key, [&](ondemand::value entry) { read_outcomes(entry); });
  } else if (key == "terminal") {
    terminal_value_ =
        with_error_context(format_location, [&] { return Real(read_literal(value).value); });
  } else if (key == "max_actions" || key == "min_actions") {
    details.labels = with_error_context(format_location, [&] {
      return map_elements(read_json_tree(value).as_array(), [](const Json& label) {
        return label.kind == Json::Kind::number ? label.text : label.as_string();
      });
    });
  } else if (key == "max_features" || key == "min_features") {
    details.features = with_error_context(
        format_location, [&] { return read_feature_matrix(read_json_tree(value)); });
  } else {
    with_error_context(format_state_location(*state_name_), [&] {
      throw_unknown_key(key, {"name", "reward", "next", "terminal", "max_actions", "min_actions",
                              "max_features", "min_features"});
    });
  }
}

void JsonStateReader::read_state(std::string_view text, const std::string& state_name,
                                 GameBuilder& builder) {
  state_name_ = &state_name;
  details_ = {};
  terminal_value_ = 0;
  reward_shape_ = next_shape_ = std::nullopt;
  rewards_.clear();
  outcomes_.clear();
  row_ends_.assign(1, 0);
  const auto format_location = [&] { return format_state_location(state_name); };
  ondemand::document document =
      parser_.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
  std::vector<std::string_view> seen_keys;
  for (auto field : document.get_object()) {
    const std::string_view key = field.unescaped_key();
    with_error_context(format_location, [&] { record_unique_key(seen_keys, key); });
    read_member(key, field.value().value());
  }
  if (!reward_shape_ || !next_shape_) {
    throw InputError(fmt::format("{}: the key \"{}\" is missing; expected both reward and next",
                                 format_location(), reward_shape_ ? "next" : "reward"));
  }
  const auto [row_count, column_count] = *reward_shape_;
  if (next_shape_->row_count != row_count || next_shape_->column_count != column_count) {
    throw InputError(fmt::format("{}: reward is {}x{}, but next is {}x{}; expected equal shapes",
                                 format_location(), row_count, column_count, next_shape_->row_count,
                                 next_shape_->column_count));
  }
  builder.add_state(state_name, row_count, column_count, std::move(details_));
  builder.set_terminal_value(terminal_value_);
  for (size_t i = 0; i < rewards_.size(); ++i) {
    builder.add_entry(std::move(rewards_[i]),
                      std::span(outcomes_).subspan(row_ends_[i], row_ends_[i + 1] - row_ends_[i]));
  }
}

}  // namespace nashcert
