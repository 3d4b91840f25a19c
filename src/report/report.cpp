#include "nashcert/report/report.hpp"

#include <algorithm>
#include <iterator>

namespace nashcert {

RoundingSummary Report::collect_rounding() const {
  RoundingSummary merged_rounding =
      compute_game_rounding ? compute_game_rounding() : RoundingSummary();
  merged_rounding.merge(rounding);
  return merged_rounding;
}

std::vector<std::string> Report::collect_notes() const {
  std::vector<std::string> all_notes = notes;
  std::ranges::move(collect_rounding().format_notes(), std::back_inserter(all_notes));
  return all_notes;
}

void Report::write_json(Output& out) const {
  JsonWriter json(out, digits);
  json.write_object([&] {
    json.write_member("format", "nashcert-" + kind + "/" + std::to_string(version));
    write_members(json);
    json.write_member("notes", collect_notes());
    const RoundingSummary summary = collect_rounding();
    if (summary.normalised_count == 0) return;
    json.write_key("rounding").write_object([&] {
      json.write_member("count", summary.normalised_count);
      json.write_member("largest", summary.max_sum_error);
    });
  });
}

Page Report::page(bool include_figures, bool is_for_print) const {
  Page result{"nashcert " + kind, {}, {}, is_for_print};
  fill_page(result, include_figures);
  // The notes qualify the conclusion, so they stay beside it.
  const auto is_paragraph = [](const PageBlock& block) {
    return std::holds_alternative<Paragraph>(block);
  };
  auto position = result.is_conclusion_first ? std::ranges::find_if_not(result.blocks, is_paragraph)
                                             : result.blocks.end();
  for (std::string& note : collect_notes())
    position = result.blocks.insert(position, Paragraph{std::move(note)}) + 1;
  return result;
}

}  // namespace nashcert
