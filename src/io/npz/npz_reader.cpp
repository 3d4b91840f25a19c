// Reads a game from NumPy arrays in an .npz archive.

#include <fmt/ranges.h>

#include <algorithm>

#include "exact_sidecar.hpp"
#include "io/discount.hpp"
#include "io/row_player.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/text.hpp"
#include "npy.hpp"
#include "zip_archive.hpp"

namespace nashcert {
namespace {

/// Returns `member_name` in lower case, without ".npy", and with an alias such as "gamma" replaced
/// by its canonical name. Throws InputError if it is not the name of a game array.
std::string to_canonical_member_name(std::string_view member_name) {
  static const std::map<std::string, std::string> aliases{
      {"rewards", "reward"}, {"r", "reward"},     {"transitions", "transition"},
      {"p", "transition"},   {"q", "transition"}, {"gamma", "discount"},
      {"beta", "discount"}};
  static const auto canonical_names = split_text(
      "reward transition axes reward_axes discount horizon average terminal_value ending max_mask "
      "min_mask names rho sigma transition_data transition_indices transition_indptr nashcert_game",
      ' ');
  std::string name = to_lower_case(member_name);
  if (name.ends_with(".npy")) name.resize(name.size() - 4);
  if (aliases.contains(name)) return aliases.at(name);
  if (std::ranges::contains(canonical_names, name)) return name;
  throw InputError(
      fmt::format("the member {} is unknown; expected one of {}. Save the .npz file without it",
                  quote_text(member_name), fmt::join(canonical_names, ", ")));
}

class NpzReader {
 public:
  explicit NpzReader(std::string_view bytes) {
    const ZipReader archive(bytes);
    const std::vector<std::string> member_names = archive.list_members();
    const std::vector<std::string> canonical_names =
        map_elements(member_names, to_canonical_member_name);
    for (size_t i = 0; i < member_names.size(); ++i) {
      const size_t first_index =
          std::ranges::find(canonical_names, canonical_names[i]) - canonical_names.begin();
      if (first_index < i) {
        throw InputError(
            fmt::format("{} and {} could both be the {} array; expected one member with that role",
                        quote_text(member_names[first_index]), quote_text(member_names[i]),
                        canonical_names[i]));
      }
      with_error_context(canonical_names[i],
                         [&] { arrays_.emplace(canonical_names[i], archive.read_member(i)); });
    }
  }

  Replay read_replay(const ReadOptions& options) const {
    std::optional<Replay> sidecar;
    if (const auto sidecar_text = find_string_array("nashcert_game"))
      sidecar =
          with_error_context("nashcert_game", [&] { return parse_json_game(sidecar_text->at(0)); });
    const ArrayGame arrays = read_array_game(options);
    GameSetting setting = read_objective(sidecar, arrays.axes.contains('h'), options);
    setting.rho = read_distribution("rho", setting.rounding);
    setting.sigma = read_distribution("sigma", setting.rounding);
    if (sidecar) return merge_exact_sidecar(arrays, std::move(setting), std::move(*sidecar));
    return {{from_arrays(arrays, std::move(setting))}};
  }

 private:
  std::optional<NumberArray> find_number_array(const char* array_name) const {
    if (!arrays_.contains(array_name)) return std::nullopt;
    return with_error_context(array_name, [&] { return arrays_.at(array_name).as_numbers(); });
  }

  std::optional<std::vector<std::string>> find_string_array(const char* array_name) const {
    if (!arrays_.contains(array_name)) return std::nullopt;
    return with_error_context(array_name, [&] {
      return map_elements(arrays_.at(array_name).as_strings(), to_utf8_text);
    });
  }

  std::span<const std::int64_t> get_index_array(const char* array_name) const {
    const std::optional<NumberArray> array = find_number_array(array_name);
    if (!array) {
      throw InputError(fmt::format(
          "{} is missing; expected a one-dimensional integer array for sparse transitions",
          array_name));
    }
    if (array->type != NumberArray::Type::int64 || array->shape.size() != 1) {
      throw InputError(fmt::format(
          "{} is {} array of shape ({}); expected a one-dimensional integer array", array_name,
          array->type == NumberArray::Type::int64 ? "an integer" : "a floating-point",
          fmt::join(array->shape, ", ")));
    }
    return {static_cast<const std::int64_t*>(array->data), array->shape[0]};
  }

  std::optional<std::string> read_axis_order(const char* array_name) const {
    return find_string_array(array_name).transform([](const auto& letters) {
      return fmt::format("{}", fmt::join(letters, ""));
    });
  }

  std::string resolve_axis_order(const ReadOptions& options) const {
    if (options.axes) return *options.axes;
    if (const auto archive_axes = read_axis_order("axes")) return *archive_axes;
    throw InputError(
        "the archive has no axes array, and the transition array's axis order cannot be inferred "
        "from its shape; specify --axes, as in --axes sabt for state, max action, min action, next "
        "state, or --axes sat for an MDP");
  }

  ArrayGame read_array_game(const ReadOptions& options) const {
    const bool is_sparse = std::ranges::any_of(
        arrays_, [](const auto& entry) { return entry.first.starts_with("transition_"); });
    if (is_sparse && arrays_.contains("transition")) {
      throw InputError(
          "the archive has both dense and sparse transitions; expected either the array "
          "transition, "
          "or transition_data, transition_indices and transition_indptr");
    }
    const auto reward = find_number_array("reward");
    const auto transition = find_number_array(is_sparse ? "transition_data" : "transition");
    if (!reward || !transition)
      throw InputError(
          fmt::format("the archive has no {} array; expected arrays named reward and transition",
                      reward ? "transition" : "reward"));
    ArrayGame arrays{
        .axes = resolve_axis_order(options),
        .reward = *reward,
        .transition = *transition,
        .mask = {find_number_array("max_mask"), find_number_array("min_mask")},
        .ending = find_number_array("ending"),
        .missing_mass_terminates = options.missing_mass_terminates,
        .state_names = find_string_array("names").value_or(std::vector<std::string>()),
        .terminal = find_number_array("terminal_value"),
        .reward_axes = options.reward_axes ? options.reward_axes : read_axis_order("reward_axes")};
    if (!is_sparse) return arrays;
    if (!arrays.axes.starts_with('s') || !arrays.axes.ends_with('t')) {
      throw InputError("axes must be sabt, sbat, sat or sbt for sparse transitions; got " +
                       quote_text(arrays.axes));
    }
    arrays.sparse = {get_index_array("transition_indptr"), get_index_array("transition_indices")};
    return arrays;
  }

  std::optional<Real> read_scalar(const char* array_name) const {
    const std::optional<NumberArray> array = find_number_array(array_name);
    if (!array) return std::nullopt;
    if (std::ranges::any_of(array->shape, [](size_t length) { return length != 1; })) {
      throw InputError(fmt::format("{} has shape ({}); expected one number", array_name,
                                   fmt::join(array->shape, ", ")));
    }
    return Real(array->at(0).value);
  }

  GameSetting read_objective(const std::optional<Replay>& sidecar, bool has_step_axis,
                             const ReadOptions& options) const {
    GameSetting setting;
    if (const std::optional<Real> step_count = read_scalar("horizon")) {
      setting.horizon = with_error_context("horizon", [&] {
        return parse_count(format_exact_fraction(step_count->to_fraction()), 1);
      });
    }
    setting.average = !read_scalar("average").value_or(0).is_zero();
    std::optional<Real> discount = read_scalar("discount");
    // If the discount array equals the sidecar's discount after rounding to float64, the array is
    // unedited, and the sidecar's exact value is used.
    if (discount && sidecar &&
        to_nearest_double(sidecar->instance.game.gamma()) == to_nearest_double(*discount))
      discount = sidecar->instance.game.gamma();
    if (setting.horizon || setting.average || has_step_axis) discount = discount.value_or(1);
    setting.discount = resolve_discount(options, discount);
    options.apply_objective(setting);
    return setting;
  }

  Vector read_distribution(const char* array_name, RoundingSummary& rounding) const {
    const std::optional<NumberArray> probabilities = find_number_array(array_name);
    if (!probabilities) return {};
    return with_error_context(array_name, [&] {
      if (probabilities->shape.size() != 1)
        throw InputError(
            fmt::format("the array has {} axes; expected one probability for each state",
                        probabilities->shape.size()));
      const auto outcomes = tabulate(probabilities->shape[0], [&](size_t s) {
        return Outcome{static_cast<Index>(s), probabilities->at(s)};
      });
      return to_distribution(outcomes, outcomes.size(), rounding);
    });
  }

  std::map<std::string, NpyArray> arrays_;
};

}  // namespace

Replay parse_npz_replay(std::string_view bytes, const ReadOptions& options) {
  const DefaultFloatScope float_scope;
  return apply_row_player(NpzReader(bytes).read_replay(options), options);
}

}  // namespace nashcert
