// The registry of papers and claims that paper.hpp and claim.hpp declare.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/paper.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

const Paper& add_paper(std::deque<Paper>& papers, Paper paper) {
  const auto is_valid_id = [](const std::string& id) {
    return !id.empty() && id == to_lower_case(id) && !id.contains('/');
  };
  if (!is_valid_id(paper.id) || paper.id == "all" || paper.id == "own") {
    throw InputError(
        "paper.id must be non-empty, lower case, without \"/\", and neither \"all\" nor \"own\"; "
        "got " +
        quote_text(paper.id));
  }
  if (std::ranges::contains(papers, paper.id, &Paper::id))
    throw InputError("paper.id " + quote_text(paper.id) +
                     " is already registered; expected a unique id");
  if (!std::ranges::contains(paper.parameters, "seed", &Parameter::name))
    paper.parameters.push_back(make_seed_parameter());
  std::set<std::string> claim_ids;
  for (Claim& claim : paper.claims) {
    const auto make_claim_error = [&](const char* violation) {
      return InputError(
          fmt::format("paper {}: claim {} {}", paper.id, quote_text(claim.id), violation));
    };
    if (!is_valid_id(claim.id))
      throw make_claim_error("has an invalid id; expected a non-empty lower-case id without \"/\"");
    if (!claim_ids.insert(claim.id).second)
      throw make_claim_error("is duplicated; expected unique ids");
    if (!claim.check) throw make_claim_error("has a null check; expected a function");
    claim.paper = paper.id;
    if (!papers.empty()) claim.id = paper.id + "/" + claim.id;
    if (claim.algorithm.empty() && !paper.algorithms.empty())
      claim.algorithm = paper.algorithms[0].name;
  }
  return papers.emplace_back(std::move(paper));
}

std::deque<Paper>& get_registry() {
  static std::deque<Paper> papers = [] {
    std::deque<Paper> built_in_papers;
    for (Paper& paper : make_built_in_papers()) add_paper(built_in_papers, std::move(paper));
    return built_in_papers;
  }();
  return papers;
}

bool is_all_papers(std::string_view id) { return to_lower_case(id) == "all"; }

const Paper* find_paper(std::string_view id) {
  const auto match = id.empty() ? get_registry().begin()
                                : std::ranges::find(get_registry(), to_lower_case(id), &Paper::id);
  return match == get_registry().end() ? nullptr : &*match;
}

}  // namespace

const Paper& register_paper(Paper paper) { return add_paper(get_registry(), std::move(paper)); }

const std::deque<Paper>& get_papers() { return get_registry(); }

const Paper& get_paper(std::string_view id) {
  if (const Paper* paper = find_paper(id)) return *paper;
  if (is_all_papers(id)) throw InputError("paper: expected the id of one paper, not \"all\"");
  const auto paper_ids = map_elements(get_papers(), std::mem_fn(&Paper::id));
  throw InputError(fmt::format("unknown paper id {}; choose from {}",
                               quote_unknown_name(id, paper_ids), fmt::join(paper_ids, ", ")));
}

ParameterList get_all_parameters() {
  ParameterList parameters;
  for (const Paper& paper : get_papers()) {
    for (const Parameter& parameter : paper.parameters) {
      if (!std::ranges::contains(parameters, parameter.name, &Parameter::name))
        parameters.push_back(parameter);
    }
  }
  return parameters;
}

void require_declared_parameters(const Choices& choices) {
  const ParameterList declarations = get_all_parameters();
  for (const auto& [name, value] : choices) {
    if (std::ranges::contains(declarations, name, &Parameter::name)) continue;
    const auto names = map_elements(declarations, std::mem_fn(&Parameter::name));
    throw InputError(fmt::format("no parameter is called {}; expected one of {}",
                                 quote_unknown_name(name, names), fmt::join(names, ", ")));
  }
}

const char* get_name(Form form) {
  constexpr std::array form_names{"same", "corrected", "printed"};
  return form_names.at(static_cast<size_t>(form));
}

const char* get_name(Fault fault) {
  constexpr std::array fault_names{"false as stated", "gap in a proof", "slip of notation",
                                   "mended in the published version"};
  return fault_names.at(static_cast<size_t>(fault));
}

Claim tightened(Claim claim, const Real& factor) {
  claim.id += "-tightened";
  claim.statement += " Here each bound is multiplied by " + format_lossless_number(factor) + ".";
  claim.check = [check = std::move(claim.check), factor](Experiment& experiment,
                                                         Evidence& evidence) {
    evidence.scale_bounds(factor);
    check(experiment, evidence);
  };
  return claim;
}

Form get_checked_form(const Claim& claim, bool as_printed) {
  if (claim.has_printed_form) return as_printed ? Form::printed : Form::corrected;
  return claim.erratum.empty() ? Form::same : Form::corrected;
}

Claims get_paper_claims(std::string_view paper_id) {
  if (!is_all_papers(paper_id)) return get_paper(paper_id).claims;
  Claims claims;
  for (const Paper& candidate : get_papers()) claims.append_range(candidate.claims);
  return claims;
}

const Claim* find_claim(std::string_view id, std::string_view paper_id) {
  const size_t slash_index = id.find('/');
  if (slash_index != std::string_view::npos) paper_id = id.substr(0, slash_index);
  for (const Paper& candidate : get_papers()) {
    if (const Claim* claim = is_all_papers(paper_id) ? find_claim(id, candidate.id) : nullptr)
      return claim;
  }
  const Paper* owning_paper = find_paper(paper_id);
  if (owning_paper == nullptr) return nullptr;
  const std::string unqualified_id = to_lower_case(id.substr(slash_index + 1));
  const auto match = std::ranges::find_if(owning_paper->claims, [&](const Claim& claim) {
    return claim.id.substr(claim.id.find('/') + 1) == unqualified_id ||
           std::ranges::contains(claim.aliases, unqualified_id);
  });
  return match == owning_paper->claims.end() ? nullptr : &*match;
}

const Claim& claim_named(std::string_view id, std::string_view paper_id) {
  const std::string expected_paper_id =
      paper_id.empty() || is_all_papers(paper_id) ? "" : get_paper(paper_id).id;
  const Claim* claim = find_claim(id, paper_id);
  if (claim == nullptr) {
    const bool is_qualified = id.contains('/');
    const Claims known_claims =
        get_paper_claims(is_qualified || expected_paper_id.empty() ? "all" : paper_id);
    const auto known_ids = map_elements(known_claims, [&](const Claim& known_claim) {
      return is_qualified && !known_claim.id.contains('/')
                 ? known_claim.paper + "/" + known_claim.id
                 : known_claim.id;
    });
    throw InputError("no claim has the id " + quote_unknown_name(id, known_ids) +
                     "; expected a registered id (`nashcert claims` lists them, and accepts "
                     "--paper). To replay a user-defined claim, call check(file, claim)");
  }
  if (!expected_paper_id.empty() && claim->paper != expected_paper_id) {
    throw InputError(
        fmt::format("claim {} belongs to the paper {}, but --paper is {}; omit --paper", claim->id,
                    claim->paper, expected_paper_id));
  }
  return *claim;
}

Claims get_claims(const std::vector<std::string>& ids, std::string_view paper_id) {
  if (ids.empty()) return get_paper_claims(paper_id);
  return map_elements(ids, [&](const std::string& id) { return claim_named(id, paper_id); });
}

std::string strip_backticks(std::string text) {
  std::erase(text, '`');
  return text;
}

}  // namespace nashcert
