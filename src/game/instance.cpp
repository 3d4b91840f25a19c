#include "nashcert/game/instance.hpp"

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {

std::optional<Real> Choices::find(std::string_view name) const {
  const auto match = std::ranges::find(entries_, name, &Entry::first);
  return match == entries_.end() ? std::nullopt : std::optional(match->second);
}

void Choices::set(std::string_view name, Real value) {
  const auto match = std::ranges::find(entries_, name, &Entry::first);
  (match == entries_.end() ? entries_.emplace_back(name, 0) : *match).second = std::move(value);
}

void Choices::set_from_text(std::string_view name, std::string_view text) {
  set(name, text == "inf" ? Real::infinity()
                          : with_error_context(name, [&] { return parse_real(text); }));
}

void Choices::update(const Choices& overrides) {
  for (const auto& [name, value] : overrides) set(name, value);
}

void Choices::erase(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
}

std::vector<std::pair<std::string, std::string>> Choices::to_text_pairs() const {
  return map_elements(entries_, [](const Entry& entry) {
    const Real& value = entry.second;
    return std::pair(entry.first,
                     value.is_infinite() ? "inf" : format_exact_fraction(value.to_fraction()));
  });
}

Variable Variable::to_normalised_coordinates() const {
  Variable normalised_variable = *this;
  if (std::exchange(normalised_variable.is_normalised, true) || kind == Kind::policy)
    return normalised_variable;
  const Real margin = kind == Kind::integer ? ratio(1, 2) : 0;
  const Real range_length = high - low + 2 * margin;
  for (Real& x : normalised_variable.rows[0])
    x = range_length.is_zero() ? 0 : (x - low + margin) / range_length;
  return normalised_variable;
}

void set_variable(Variables& variables, Variable variable) {
  const auto match = std::ranges::find(variables, variable.name, &Variable::name);
  (match == variables.end() ? variables.emplace_back() : *match) = std::move(variable);
}

std::string format_variables(const Variables& variables) {
  std::string text;
  for (const Variable& variable : variables) {
    text += (text.empty() ? "" : "; ") + variable.name;
    for (const Vector& row : variable.rows) {
      if (&row != variable.rows.data()) text += ',';
      for (const Real& x : row) text += ' ' + format_certified_digits(x);
    }
  }
  return text;
}

std::string format_choices(const Choices& choices) {
  std::string text;
  for (const auto& [name, value] : choices.to_text_pairs())
    text.append(text.empty() ? "" : ", ").append(name).append(" ").append(value);
  return text;
}

}  // namespace nashcert
