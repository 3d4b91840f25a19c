#include "nashcert/zhao/errata.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>

#include "nashcert/support/error.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {

namespace {

struct ErratumFlag {
  const char* id;
  bool Errata::* flag;
  bool is_online;
};

constexpr std::array<ErratumFlag, 6> erratum_flags{
    {{"eq-6", &Errata::missing_discount, false},
     {"alg-2-sign", &Errata::descending_max_player, false},
     {"alg-2-output", &Errata::last_iterate, false},
     {"alg-4-output", &Errata::online_last_iterate, true},
     {"lemma-14", &Errata::biased_estimator, true},
     {"alg-3-start", &Errata::uniform_start, true}}};

std::vector<std::string> get_enabled_ids(const Errata& errata, bool selects_online) {
  std::vector<std::string> ids;
  for (const auto& [id, flag, is_online] : erratum_flags) {
    if (errata.*flag && is_online == selects_online) ids.emplace_back(id);
  }
  return ids;
}

}  // namespace

const char* get_name(Algorithm algorithm) {
  if (algorithm == Algorithm::population) return "population";
  return algorithm == Algorithm::entropy ? "entropy" : "online";
}

Algorithm parse_algorithm(std::string_view name) {
  for (const Algorithm algorithm : {Algorithm::population, Algorithm::entropy, Algorithm::online}) {
    if (name == get_name(algorithm)) return algorithm;
  }
  throw InputError("algorithm: unknown name " +
                   quote_unknown_name(name, {"population", "entropy", "online"}) +
                   "; choose population, entropy or online");
}

Errata Errata::from_ids(bool as_printed, const std::vector<std::string>& ids) {
  Errata errata = as_printed ? make_all_enabled() : Errata();
  for (const std::string& id : ids) {
    const auto* entry = std::ranges::find(erratum_flags, id, &ErratumFlag::id);
    if (entry == erratum_flags.end()) {
      const auto known_ids = map_elements(erratum_flags, std::mem_fn(&ErratumFlag::id));
      throw InputError(fmt::format("erratum: {} does not change an algorithm; expected one of {}",
                                   quote_unknown_name(id, known_ids), fmt::join(known_ids, ", ")));
    }
    errata.*entry->flag = true;
  }
  return errata;
}

std::vector<std::string> Errata::get_applicable_ids(Algorithm algorithm) const {
  return get_enabled_ids(*this, algorithm == Algorithm::online);
}

std::vector<std::string> Errata::get_inapplicable_ids(Algorithm algorithm) const {
  return get_enabled_ids(*this, algorithm != Algorithm::online);
}

}  // namespace nashcert
