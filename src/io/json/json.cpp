#include "nashcert/io/json.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/suggestion.hpp"
#include "tokens.hpp"

namespace nashcert {
namespace {

/// Returns the source text of a scalar, without the trailing whitespace that simdjson includes.
std::string_view get_raw_token(ondemand::value& value) {
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
}

void reject_repeated_keys(const std::vector<std::string>& keys) {
  std::vector<std::string_view> sorted_keys(keys.begin(), keys.end());
  std::ranges::sort(sorted_keys);
  const auto duplicate_key = std::ranges::adjacent_find(sorted_keys);
  if (duplicate_key != sorted_keys.end()) throw_repeated_key(*duplicate_key);
}

Json parse_value(ondemand::value value, int depth, bool stores_items) {
  if (depth > limits::nesting) {
    throw InputError(fmt::format("a value at depth {} is nested deeper than the limit of {}", depth,
                                 limits::nesting));
  }
  Json node;
  const auto add_child = [&](ondemand::value item) {
    Json child = parse_value(item, depth + 1, stores_items);
    if (stores_items) node.items.push_back(std::move(child));
  };
  switch (value.type()) {
    case ondemand::json_type::array:
      node.kind = Json::Kind::array;
      for (auto item : value.get_array()) add_child(item.value());
      return node;
    case ondemand::json_type::object:
      node.kind = Json::Kind::object;
      for (auto field : value.get_object()) {
        node.keys.emplace_back(std::string_view(field.unescaped_key()));
        add_child(field.value().value());
      }
      reject_repeated_keys(node.keys);
      return node;
    case ondemand::json_type::string:
      return {Json::Kind::string, std::string(std::string_view(value.get_string()))};
    case ondemand::json_type::number:
      return {Json::Kind::number, std::string(get_raw_token(value))};
    default:
      node.text = get_raw_token(value);
      if (node.text == "true" || node.text == "false") node.kind = Json::Kind::boolean;
      // parse_document replaces this error by a message with the location and the invalid token.
      if (node.kind == Json::Kind::null && node.text != "null")
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      return node;
  }
}

std::string format_line_and_column(std::string_view text, std::size_t offset) {
  const std::string_view preceding_text = text.substr(0, offset);
  return fmt::format("line {}, column {}", std::ranges::count(preceding_text, '\n') + 1,
                     preceding_text.size() - (preceding_text.rfind('\n') + 1) + 1);
}

std::string describe_syntax_error(simdjson::error_code code) {
  switch (code) {
    case simdjson::MEMALLOC:
      throw std::bad_alloc();
    case simdjson::EMPTY:
      return "the input is empty; expected a JSON document";
    case simdjson::UNCLOSED_STRING:
    case simdjson::UNESCAPED_CHARS:
      return "a JSON string lacks its closing quote, or contains a raw control character";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "the JSON document is truncated, or its brackets do not match";
    case simdjson::SCALAR_DOCUMENT_AS_VALUE:
      return "the document is a scalar; expected a JSON object or list";
    default:
      return "the text is not valid JSON; check for a missing or extra comma, quote or bracket, a "
             "comment, NaN, or a truncated file";
  }
}

Json parse_document(std::string_view text, bool stores_items) {
  const simdjson::padded_string padded_text(text);
  if (padded_text.data() == nullptr) throw std::bad_alloc();
  ondemand::parser parser;
  ondemand::document document;
  if (const auto code = parser.iterate(padded_text).get(document))
    throw InputError(describe_syntax_error(code));
  const auto get_offset = [&] {
    const char* position = padded_text.data() + padded_text.size();
    static_cast<void>(document.current_location().get(position) == simdjson::SUCCESS);
    return std::min(static_cast<std::size_t>(position - padded_text.data()), text.size());
  };
  const auto format_location = [&] { return format_line_and_column(text, get_offset()); };
  const auto describe_unread_text = [&]() -> std::string {
    const std::string_view unread_text = text.substr(get_offset());
    if (unread_text.empty()) return "";
    return "; got " + quote_text(unread_text.substr(0, unread_text.find_first_of("\r\n")));
  };
  return with_error_context(format_location, [&] {
    try {
      Json root = parse_value(document.get_value(), 0, stores_items);
      if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
        throw InputError("there is more text after the JSON value; expected the end of the input" +
                         describe_unread_text());
      }
      return root;
    } catch (const simdjson::simdjson_error& error) {
      throw InputError(describe_syntax_error(error.error()) + describe_unread_text());
    }
  });
}

}  // namespace

Json read_json_tree(ondemand::value value) { return parse_value(value, 0, true); }

void throw_repeated_key(std::string_view key) {
  throw InputError("the key " + quote_text(key) +
                   " is repeated; expected unique keys in an object");
}

void require_valid_json(std::string_view text) { parse_document(text, false); }

Json Json::parse(std::string_view text) { return parse_document(text, true); }

Literal Json::as_literal() const {
  if (kind != Kind::number && kind != Kind::string) throw_unexpected_value("a number", *this);
  return parse_literal(text);
}

const std::string& Json::as_string() const {
  if (kind != Kind::string) throw_unexpected_value("a string", *this);
  return text;
}

bool Json::as_bool() const {
  if (kind != Kind::boolean) throw_unexpected_value("true or false", *this);
  return text == "true";
}

const std::vector<Json>& Json::as_array() const {
  if (!is_array()) throw_unexpected_value("a list", *this);
  return items;
}

void Json::require_object() const {
  if (!is_object()) throw_unexpected_value("an object", *this);
}

const Json* Json::find(std::string_view key) const {
  require_object();
  const size_t index = std::ranges::find(keys, key) - keys.begin();
  return index < keys.size() ? &items[index] : nullptr;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* member = find(key)) return *member;
  throw InputError(fmt::format(
      "the key {} is missing; expected it among the object's keys, {}", quote_text(key),
      keys.empty() ? "but the object is empty"
                   : "which are " + quote_text(fmt::format("{}", fmt::join(keys, ", ")))));
}

void Json::require_known_keys(const std::vector<std::string_view>& known_keys) const {
  require_object();
  for (const std::string& key : keys) {
    if (!std::ranges::contains(known_keys, key)) throw_unknown_key(key, known_keys);
  }
}

void throw_unexpected_value(std::string_view expected, const Json& actual) {
  std::string description = actual.kind == Json::Kind::null ? "null" : actual.text.substr(0, 40);
  if (actual.kind == Json::Kind::string) description = "the string " + quote_text(actual.text);
  if (actual.is_array()) description = fmt::format("a list of length {}", actual.items.size());
  if (actual.is_object()) description = "an object";
  throw InputError(fmt::format("expected {}; got {}", expected, description));
}

void throw_unknown_key(std::string_view key, const std::vector<std::string_view>& known_keys) {
  throw InputError(fmt::format("the key {} is unknown; expected one of {}",
                               quote_unknown_name(key, known_keys), fmt::join(known_keys, ", ")));
}

void require_format(std::string_view format, std::string_view expected) {
  if (format.size() == expected.size() && format <= expected && format.back() >= '1' &&
      format.starts_with(expected.substr(0, expected.size() - 1))) {
    return;
  }
  const auto strip_version = [](std::string_view name) { return name.substr(0, name.find('/')); };
  if (format.starts_with("nashcert-") && strip_version(format) != strip_version(expected)) {
    throw InputError(fmt::format("the format is {}; expected a file of the kind {}",
                                 quote_text(format), quote_text(strip_version(expected))));
  }
  throw InputError(fmt::format("the format is {}, but this version of nashcert reads {}{}",
                               quote_text(format), expected.back() > '1' ? "up to " : "",
                               quote_text(expected)));
}

}  // namespace nashcert
