// Finds the files of a PRISM-games export. With several reward structures, PRISM writes m1.trew,
// m2.trew, ... in the directory of m.tra, each with a comment `# Reward structure "NAME"`.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "nashcert/io/game_file.hpp"
#include "nashcert/support/error.hpp"
#include "prism_syntax.hpp"

namespace nashcert {
namespace {

struct RewardStructure {
  std::string name;
  std::string transition_rewards;
  std::string state_rewards;
};

/// Reward structures keyed by the numeric suffix of their file names, which may be empty.
using RewardStructures = std::map<std::string, RewardStructure>;

std::string read_nonempty_text(const std::filesystem::path& path) {
  std::string text =
      with_error_context(path.string(), [&] { return to_utf8_text(read_bytes(path)); });
  if (text.empty())
    throw InputError(path.string() + " is empty; expected a PRISM export with a header line");
  return text;
}

void read_reward_file(const std::filesystem::path& path, RewardStructure& structure) {
  std::string text = read_nonempty_text(path);
  const std::string name = find_prism_comment(text, "# Reward structure \"", "\"");
  if (!name.empty() && !structure.name.empty() && name != structure.name) {
    throw InputError(
        fmt::format("{} is for the reward structure {}, but the other reward file with the same "
                    "number is for {}; expected the same structure in both",
                    path.string(), quote_text(name), quote_text(structure.name)));
  }
  if (!name.empty()) structure.name = name;
  (get_extension(path) == ".trew" ? structure.transition_rewards : structure.state_rewards) =
      std::move(text);
}

RewardStructure select_reward_structure(RewardStructures& structures,
                                        const std::optional<std::string>& requested_name) {
  if (structures.empty()) return {};
  std::vector<std::string> structure_names;
  std::vector<RewardStructure*> name_matches;
  std::vector<RewardStructure*> number_matches;
  for (auto& [numeric_suffix, structure] : structures) {
    structure_names.push_back(quote_text(structure.name.empty() ? numeric_suffix : structure.name));
    if (!requested_name || structure.name == requested_name) name_matches.push_back(&structure);
    if (numeric_suffix == requested_name) number_matches.push_back(&structure);
  }
  if (name_matches.size() == 1) return std::move(*name_matches[0]);
  if (name_matches.empty() && number_matches.size() == 1) return std::move(*number_matches[0]);
  throw InputError(fmt::format(
      "the export has the reward structures {}; choose one with --rewards, by a unique name or "
      "file number; got {}",
      fmt::join(structure_names, " and "),
      requested_name ? quote_text(*requested_name) : "no --rewards option"));
}

}  // namespace

PrismExport read_prism_files(const std::filesystem::path& path, const ReadOptions& options,
                             std::vector<std::filesystem::path>& paths) {
  PrismExport files{to_utf8_text(read_bytes(path))};
  if (files.transitions.empty())
    throw InputError("the .tra file is empty; expected a header line and a line per transition");
  const std::string stem = path.stem();
  RewardStructures structures;
  std::error_code error;
  const std::filesystem::directory_iterator directory(absolute(path).parent_path(), error);
  if (error) throw InputError("cannot list the directory of the .tra file: " + error.message());
  for (const std::filesystem::path& sibling : directory) {
    const std::string sibling_stem = sibling.stem();
    if (!sibling_stem.starts_with(stem)) continue;
    const std::string numeric_suffix = sibling_stem.substr(stem.size());
    const std::string extension = get_extension(sibling);
    // m1.trew belongs to m1.tra if that file exists, and otherwise to m.tra.
    const bool belongs_to_export =
        numeric_suffix.empty() ||
        (numeric_suffix.find_first_not_of("0123456789") == std::string::npos &&
         !exists(std::filesystem::path(sibling).replace_extension(path.extension()), error));
    if (belongs_to_export && (extension == ".trew" || extension == ".srew")) {
      read_reward_file(sibling, structures[numeric_suffix]);
    } else if (numeric_suffix.empty() && (extension == ".sta" || extension == ".lab")) {
      (extension == ".sta" ? files.states : files.labels) = read_nonempty_text(sibling);
    } else {
      continue;
    }
    paths.push_back(sibling);
  }
  if (options.reach) return files;
  RewardStructure reward_structure = select_reward_structure(structures, options.rewards);
  files.transition_rewards = std::move(reward_structure.transition_rewards);
  files.state_rewards = std::move(reward_structure.state_rewards);
  return files;
}

}  // namespace nashcert
