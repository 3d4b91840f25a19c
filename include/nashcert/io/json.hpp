/// @file
/// A JSON tree that preserves the exact text of numbers.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nashcert/number/parse.hpp"

namespace nashcert {

/// A JSON value. Each accessor such as as_string() throws InputError if the value is of a different
/// kind.
struct Json {
  /// The JSON type of a value.
  enum class Kind { null, boolean, number, string, array, object };

  /// Parses a document.
  /// @param text The JSON text, whose root must be an array or an object.
  /// @return The root value.
  /// @throws InputError For a syntax error or a repeated key, with its line and column.
  static Json parse(std::string_view text);

  /// Compares two trees. Numbers are compared by their text.
  /// @param other The tree to compare with.
  /// @return True if the trees have the same structure, key order and text.
  bool operator==(const Json& other) const = default;

  /// Returns true if the value is an array.
  bool is_array() const { return kind == Kind::array; }
  /// Returns true if the value is an object.
  bool is_object() const { return kind == Kind::object; }

  /// Parses a number, or a string that contains a number.
  Literal as_literal() const;
  /// Returns as_literal() as an exact Real.
  Real as_real() const { return Real(as_literal().value); }
  /// Returns the text of a string.
  const std::string& as_string() const;
  /// Returns the value of a boolean.
  bool as_bool() const;
  /// Returns the items of an array.
  const std::vector<Json>& as_array() const;

  /// Looks up an optional member.
  /// @param key The member's key.
  /// @return The member, or null if it is absent.
  /// @throws InputError If this value is not an object.
  const Json* find(std::string_view key) const;
  /// Looks up a required member.
  /// @param key The member's key.
  /// @return The member.
  /// @throws InputError If this value is not an object, or has no such member.
  const Json& at(std::string_view key) const;
  /// Throws InputError if this value is not an object.
  void require_object() const;
  /// Validates the keys of an object.
  /// @param known_keys The allowed keys.
  /// @throws InputError If this value is not an object, or has a key that is not in `known_keys`.
  void require_known_keys(const std::vector<std::string_view>& known_keys) const;

  /// The JSON type.
  Kind kind = Kind::null;
  /// The unescaped text of a string, or the source token of any other scalar.
  std::string text;
  /// The items of an array, or the values of an object.
  std::vector<Json> items;
  /// The keys of an object, in the order of `items`.
  std::vector<std::string> keys;
};

/// Reports a value of the wrong type or shape.
/// @param expected A description of the valid values, such as "a number".
/// @param actual The value received.
/// @throws InputError Always.
[[noreturn]] void throw_unexpected_value(std::string_view expected, const Json& actual);

/// Reports an unknown key.
/// @param key The key received.
/// @param known_keys The allowed keys, which the message lists.
/// @throws InputError Always.
[[noreturn]] void throw_unknown_key(std::string_view key,
                                    const std::vector<std::string_view>& known_keys);

/// Validates a file's format identifier.
/// @param format The identifier in the file.
/// @param expected The latest supported identifier, such as "nashcert-game/2".
/// @throws InputError Unless `format` is `expected` or an earlier version of it.
void require_format(std::string_view format, std::string_view expected);

}  // namespace nashcert
