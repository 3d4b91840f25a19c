// The report of `claims`, and the generated manual pages claims.md and errata.md.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "findings.hpp"

namespace nashcert {
namespace {

constexpr const char* generated_file_comment =
    "<!-- Generated from the claim files by scripts/update-docs. -->\n";

/// How pages name a class of errata. JSON output uses get_name(fault) instead.
struct FaultDescription {
  Fault fault;
  const char* name;
  const char* heading;
  const char* meaning;
};

constexpr std::array<FaultDescription, 4> fault_descriptions{
    {{Fault::false_as_stated, "false as stated", "False as stated",
      "The printed statement has a counterexample that meets its assumptions."},
     {Fault::gap_in_proof, "gap in a proof", "Gaps in proofs",
      "A step of a printed proof is wrong or missing. The result of that proof may still be true."},
     {Fault::notation_error, "notation error", "Notation errors",
      "A printed symbol is wrong or missing, and the correction is evident."},
     {Fault::fixed_in_published_version, "fixed in the published version",
      "Fixed in the published version",
      "The preprint has an error that the published version of the paper corrects."}}};

const char* get_displayed_name(Fault fault) {
  return std::ranges::find(fault_descriptions, fault, &FaultDescription::fault)->name;
}

void add_claim_index(Page& page, const Claims& claims) {
  page.is_conclusion_first = true;
  page.conclusion = fmt::format(
      "This list has {}. A claim is one statement of a paper that nashcert can check. "
      "To read the full statement of a claim, run `nashcert claims ID`.",
      format_count(claims.size(), "claim"));
  DefinitionList index;
  for (const Claim& claim : claims) {
    index.entries.push_back(
        {claim.id,
         {fmt::format("{}{}Source: {}.{}", claim.title, claim.title.empty() ? "" : ". ",
                      claim.reference,
                      claim.erratum.empty() ? ""
                                            : fmt::format(" The printed text has an erratum ({}).",
                                                          get_displayed_name(claim.fault)))}});
  }
  page.add_block(std::move(index));
}

}  // namespace

std::string format_claim_heading(const Claim& claim) {
  return claim.id + (claim.title.empty() ? "" : ": " + claim.title);
}

Paragraph make_statement_paragraph(const Claim& claim) {
  return {(claim.erratum.empty() ? "" : "Corrected statement: ") + claim.statement, true};
}

Paragraph make_erratum_paragraph(const Claim& claim) {
  return {fmt::format("Erratum in the printed text ({}): {}", get_displayed_name(claim.fault),
                      claim.erratum),
          true};
}

Report make_claims_report(const Claims& claims, bool show_statements) {
  Report report{.kind = "claims"};
  if (!std::ranges::all_of(claims, &std::string::empty, &Claim::erratum))
    report.notes = get_printed_versions(claims);
  report.write_members = [=](JsonWriter& json) {
    write_object_array(json, "claims", claims, [&](const Claim& claim) {
      const bool has_erratum = !claim.erratum.empty();
      json.write_member("id", claim.id);
      json.write_member("title", claim.title);
      json.write_member("statement", strip_backticks(claim.statement));
      json.write_member("reference", claim.reference);
      json.write_member("erratum",
                        has_erratum ? std::optional(strip_backticks(claim.erratum)) : std::nullopt);
      json.write_member("erratum_class",
                        has_erratum ? std::optional(get_name(claim.fault)) : std::nullopt);
      json.write_member("has_printed_form", claim.has_printed_form);
      json.write_member("paper", claim.paper);
      json.write_member("algorithm",
                        claim.algorithm.empty() ? std::nullopt : std::optional(claim.algorithm));
      json.write_member("aliases", claim.aliases);
    });
  };
  report.fill_page = [=](Page& page, bool include_figures) {
    if (!show_statements && !include_figures) return add_claim_index(page, claims);
    for (const Claim& claim : claims) {
      page.add_block(Heading{format_claim_heading(claim)});
      if (!claim.reference.empty()) page.add_paragraph("Source: " + claim.reference + ".");
      page.add_block(make_statement_paragraph(claim));
      if (!claim.erratum.empty()) page.add_block(make_erratum_paragraph(claim));
    }
  };
  return report;
}

std::string render_claims_markdown(const Paper& paper) {
  std::string text =
      fmt::format("{}# Claims of {}\n\n{}\n", generated_file_comment, paper.id, paper.introduction);
  for (const auto& [algorithm, heading] : paper.algorithms.empty()
                                              ? std::vector<Paper::Algorithm>{{"", "Statements"}}
                                              : paper.algorithms) {
    text += fmt::format("\n## {}\n", heading);
    for (const Claim& claim : paper.claims) {
      if (claim.algorithm != algorithm) continue;
      text += fmt::format("\n### {}\n\n{}{}\n\nSource: {}.", claim.id,
                          claim.title.empty() ? "" : "**" + claim.title + ".** ", claim.statement,
                          claim.reference);
      if (!claim.aliases.empty())
        text +=
            fmt::format(" Commands also accept this claim under the {} {}.",
                        claim.aliases.size() == 1 ? "id" : "ids", fmt::join(claim.aliases, ", "));
      if (claim.needs_positive_sigma)
        text +=
            " The claim applies only if the start distribution `sigma` is positive at every state.";
      if (!claim.erratum.empty())
        text += fmt::format(
            " The statement above is corrected, and the [erratum](errata.md#{}) says how the "
            "printed text differs.",
            claim.id);
      text += "\n";
    }
  }
  if (!paper.methods.empty())
    text +=
        "\n## For `run` and `compare`\n\nThe commands `run` and `compare` accept the following "
        "algorithms of this paper.\n\n";
  for (const Method& method : paper.methods)
    text += fmt::format("- `{}/{}`: {}\n", paper.id, method.name, method.description);
  return text;
}

std::string render_errata_markdown(const Paper& paper) {
  if (std::ranges::all_of(paper.claims, &std::string::empty, &Claim::erratum)) return {};
  std::string text = fmt::format("{}# Errata\n\n{} {}\n", generated_file_comment,
                                 paper.printed_version, paper.errata_preface);
  const auto filter_claims_by_fault = [&](Fault fault) {
    Claims claims = paper.claims;
    std::erase_if(
        claims, [&](const Claim& claim) { return claim.erratum.empty() || claim.fault != fault; });
    return claims;
  };
  text +=
      "\nSome entries below end with a command. That command checks the printed form of the claim "
      "on a "
      "counterexample, proves the printed form false, and therefore exits with status 1.\n\n"
      "Each erratum belongs to one of four classes.\n\n"
      "| Class | Meaning | `erratum_class` in JSON | Claims |\n|---|---|---|---|\n";
  for (const auto& [fault, name, heading, meaning] : fault_descriptions) {
    const auto links = map_elements(filter_claims_by_fault(fault), [](const Claim& claim) {
      return fmt::format("[{0}](#{0})", claim.id);
    });
    text += fmt::format("| {} | {} | `{}` | {} |\n", heading, meaning, get_name(fault),
                        fmt::join(links, ", "));
  }
  for (const auto& [fault, name, heading, meaning] : fault_descriptions) {
    text += fmt::format("\n## {}\n", heading);
    for (const Claim& claim : filter_claims_by_fault(fault)) {
      text += fmt::format(
          "\n### {}\n\n{}{}Source: {}.\n\n**Erratum in the printed text.** {}\n\n**Corrected "
          "statement.** {}\n",
          claim.id, claim.title, claim.title.empty() ? "" : ". ", claim.reference, claim.erratum,
          claim.statement);
      if (claim.has_printed_form)
        text += fmt::format(
            "\n```sh\nnashcert check examples/errata/{}.json  # exits with 1\n```\n", claim.id);
    }
  }
  return text;
}

}  // namespace nashcert
