/// @file
/// A streaming JSON writer for exact numbers, enclosures and per-state tables.

#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <vector>

#include "nashcert/game/policy.hpp"
#include "nashcert/io/files.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// Writes one JSON document incrementally. A method throws OutputError if it flushes the Output and
/// the write fails.
class JsonWriter {
 public:
  /// Starts a document.
  /// @param out The destination, which must outlive this object.
  /// @param digits The number of decimal places in the bounds of an enclosure.
  /// @param multiline_depth Containers up to this nesting depth have one element per line.
  explicit JsonWriter(Output& out, int digits = default_digits, size_t multiline_depth = 2)
      : out_(out), digits_(digits), multiline_depth_(multiline_depth) {}

  /// Writes the key of the next member of the open object.
  /// @param name The key.
  /// @return This writer, with which the caller must write the member's value.
  JsonWriter& write_key(std::string_view name);

  /// Writes a JSON string.
  /// @param text UTF-8 text, which this function quotes and escapes.
  void write_value(std::string_view text);
  /// Writes a C string as a JSON string.
  /// @param text Null-terminated UTF-8 text, which this function quotes and escapes.
  void write_value(const char* text) { write_value(std::string_view(text)); }
  /// Writes a `std::string` as a JSON string.
  /// @param text UTF-8 text, which this function quotes and escapes.
  void write_value(const std::string& text) { write_value(std::string_view(text)); }
  /// Writes a JSON boolean.
  /// @param flag The value, written as `true` or `false`.
  void write_value(bool flag) { write_raw(flag ? "true" : "false"); }
  /// Writes an integer as a JSON number.
  /// @param integer The value, written with all its decimal digits.
  void write_value(std::integral auto integer) { write_raw(std::to_string(integer)); }
  /// Writes a float64 as a JSON number, or as null if it is not finite.
  /// @param estimate The value, written as its shortest round-trip decimal.
  void write_value(double estimate);
  /// Writes an enclosure as an object with the string members `lower` and `upper`.
  /// @param x The number to enclose, with the constructor's `digits` as the number of decimal
  /// places.
  void write_value(const Real& x);
  /// Writes an interval exactly, as an object with the string members `lower` and `upper`.
  /// @param lower The lower bound.
  /// @param upper The upper bound.
  void write_value(const Fraction& lower, const Fraction& upper);
  /// Writes a rational number as a JSON string.
  /// @param x The number, which is written without rounding.
  void write_value(const Fraction& x);
  /// Writes an optional value, or null if it is unset.
  /// @param x An optional of any type that write_value() accepts.
  template <class T>
  void write_value(const std::optional<T>& x) {
    x ? write_value(*x) : write_null();
  }
  /// Writes a vector as a JSON array.
  /// @param items The elements, of any type that write_value() accepts.
  template <class T>
  void write_value(const std::vector<T>& items) {
    write_array(items, [&](const T& item) { write_value(item); });
  }
  /// Writes a matrix as a JSON array of rows.
  /// @param A A matrix with entries of any type that write_value() accepts.
  template <class T>
  void write_value(const Matrix<T>& A) {
    write_array(A.row_count(), [&](size_t i) {
      write_array(A.row(i), [&](const T& entry) { write_value(entry); });
    });
  }
  /// Writes null.
  void write_null() { write_raw("null"); }
  /// Writes one value verbatim.
  /// @param json Serialised JSON, which is neither validated nor escaped.
  void write_raw(std::string_view json);

  /// Writes one member of the open object.
  /// @param name The key.
  /// @param x The value, of any type that write_value accepts.
  void write_member(std::string_view name, const auto& x) { write_key(name).write_value(x); }

  /// Writes an object.
  /// @param write_members Called with no arguments to write the members.
  void write_object(const auto& write_members) {
    begin_container("{");
    write_members();
    end_container("}");
  }

  /// Writes an array.
  /// @param items A range, or an integer n that stands for the indices 0 to n - 1.
  /// @param write_item Called with each element or index to write one value.
  template <class Items>
  void write_array(const Items& items, const auto& write_item) {
    begin_container("[");
    if constexpr (std::integral<Items>) {
      for (Items i = 0; i < items; ++i) write_item(i);
    } else {
      for (const auto& x : items) write_item(x);
    }
    end_container("]");
  }

  /// Writes an object keyed by state name.
  /// @param game The game that defines the state names.
  /// @param write_entry Called with each state index to write one value.
  void write_state_object(const Game& game, const auto& write_entry) {
    write_object([&] {
      for (size_t s = 0; s < game.states(); ++s) {
        write_key(game.state_name(s));
        write_entry(s);
      }
    });
  }

  /// Writes a per-state table as an object keyed by state name.
  /// @param game The game that defines the state names.
  /// @param table One value for each state.
  template <class T>
  void write_state_table(const Game& game, const std::vector<T>& table) {
    write_state_object(game, [&](size_t s) { write_value(table[s]); });
  }

 private:
  void begin_value();
  void write_bounds(std::string_view lower, std::string_view upper);
  void begin_container(std::string_view bracket);
  void end_container(std::string_view bracket);

  Output& out_;
  int digits_;
  size_t multiline_depth_;
  size_t depth_ = 0;
  bool is_first_ = true;
  bool is_after_key_ = false;
};

}  // namespace nashcert
