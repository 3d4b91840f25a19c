/// @file
/// The inputs on which a claim is checked: a game, parameter values and variables.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "nashcert/game/policy.hpp"

namespace nashcert {

/// Parameter values by name, in insertion order. Each value is exact or infinite.
/// proofs_checks/parameter.hpp defines the parameters.
class Choices {
 public:
  /// A parameter's name and value.
  using Entry = std::pair<std::string, Real>;

  /// Constructs an empty set of values.
  Choices() = default;
  /// Constructs a set of values from a list.
  /// @param entries Pairs of a parameter name and its value. The names must be distinct.
  Choices(std::initializer_list<Entry> entries) : entries_(entries) {}

  /// Looks up a parameter.
  /// @param name The parameter's name.
  /// @return Its value, or std::nullopt if it is not set.
  std::optional<Real> find(std::string_view name) const;
  /// Adds or replaces a value.
  /// @param name The parameter's name.
  /// @param value Its new value.
  void set(std::string_view name, Real value);
  /// Parses a value from a file or the command line, and sets it.
  /// @param name The parameter's name.
  /// @param text A numeric literal or "inf".
  /// @throws InputError if `text` is neither.
  void set_from_text(std::string_view name, std::string_view text);
  /// Adds or replaces several values.
  /// @param overrides The values to set.
  void update(const Choices& overrides);
  /// Removes a parameter if it is set.
  /// @param name The parameter's name.
  void erase(std::string_view name);

  /// Returns true if no parameter is set.
  bool empty() const { return entries_.empty(); }
  /// Returns an iterator to the first Entry.
  auto begin() const { return entries_.begin(); }
  /// Returns an iterator past the last Entry.
  auto end() const { return entries_.end(); }
  /// Returns each name with its value in the format that set_from_text() accepts.
  std::vector<std::pair<std::string, std::string>> to_text_pairs() const;

 private:
  std::vector<Entry> entries_;
};

/// Formats parameter values for a report.
/// @param choices The values.
/// @return Text such as "outer 5, steps 50".
std::string format_choices(const Choices& choices);

/// A named number, vector or policy over which a claim is quantified.
struct Variable {
  /// The types of variable.
  enum class Kind { real, integer, vector, policy };

  /// The name by which the claim requests the variable.
  std::string name;
  /// The variable's type.
  Kind kind = Kind::real;
  /// The exact value. Only a policy has more than one row.
  Table rows;
  /// The lower bound that the claim requested. Files do not store `low`, `high`, `player` or
  /// `is_positive`.
  Real low;
  /// The upper bound that the claim requested.
  Real high;
  /// The player, if the variable is a policy.
  Player player = Player::max;
  /// True if a policy must give every action a positive probability.
  bool is_positive = false;
  /// True if `rows` holds normalised coordinates in [0, 1], which are mapped to the range and
  /// length that the claim requests.
  bool is_normalised = false;

  /// Returns a copy with `is_normalised` set, whose `rows` are mapped from [low, high] to [0, 1].
  /// The rows of a policy or of an already normalised variable are unchanged.
  Variable to_normalised_coordinates() const;
};

/// The variables of an instance, with distinct names.
using Variables = std::vector<Variable>;

/// Adds a variable, or replaces the variable with the same name.
/// @param variables The list to update.
/// @param variable The new variable.
void set_variable(Variables& variables, Variable variable);

/// Formats variables for a report.
/// @param variables The variables.
/// @return Text such as "eta 1/2; noise 0 1".
std::string format_variables(const Variables& variables);

/// The inputs on which a claim is checked.
struct Instance {
  /// The game.
  Game game;
  /// The values of the paper's parameters.
  Choices choices;
  /// The policies for claims that are quantified over policies. Either may be empty.
  PerPlayer<Policy> policies;
  /// The value function for claims that are quantified over values, or empty. Its units are those
  /// of PaperForm::game, whose rewards are in [0, 1].
  Vector value;
  /// The claim's variables. A missing variable is drawn at random from the parameter `seed`.
  Variables variables;
};

}  // namespace nashcert
