// Declares the commands check, claims, falsify and tighten.

#include "command.hpp"
#include "console.hpp"
#include "nashcert/report/search_series.hpp"

namespace nashcert::cli {
namespace {

constexpr const char* as_printed_help =
    "Check each claim as the paper prints it, errors included. By default, a claim with a known "
    "error is checked in its corrected form.";
constexpr const char* paper_help =
    "Select the paper whose claims are used, or all papers. Default: zhao-2021.";

StringList list_claim_ids() {
  return map_elements(get_paper_claims("all"), std::mem_fn(&Claim::id));
}

/// Returns the names of the algorithms that at least one claim is about.
StringList list_claim_algorithms() {
  StringList names;
  for (const Claim& claim : get_paper_claims("all")) {
    if (!claim.algorithm.empty() && !std::ranges::contains(names, claim.algorithm))
      names.push_back(claim.algorithm);
  }
  return names;
}

const StringList& add_claim_option(Command& command) {
  const StringList& claim_ids = command.add_option<StringList>(
      "--claim", claim_type_name,
      "Select one claim by its id, such as lemma-2 or wei-2021/gap-lemma. `nashcert claims --paper "
      "all` lists the ids. Default: every claim of the selected paper.");
  command.set_value_lister("--claim", list_claim_ids);
  return claim_ids;
}

void declare_check_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const StringList& claim_ids = add_claim_option(command);
  const bool& as_printed = command.add_flag("--as-printed", as_printed_help);
  const auto& algorithm_name = command.add_option<std::string>(
      "--algorithm", "NAME", "Check only the claims about one algorithm of the selected paper.");
  command.set_value_lister("--algorithm", list_claim_algorithms);
  const std::string& paper_id = command.add_paper_option(paper_help);
  const bool& includes_proof_steps = command.add_flag(
      "--all",
      "Also list the claims that are single equations inside a proof. These claims are always "
      "checked, but by default they are listed only if they are refuted or undecided.");
  const Choices& parameter_values = command.add_parameter_options(get_all_parameters());
  command.add_report_options();
  command.action = [&, game_argument] {
    const Claims claims = claim_ids.empty() ? Claims() : get_claims(claim_ids, paper_id);
    return command.print_report(
        make_check_report(check_claims(game_argument(), {claims,
                                                         paper_id,
                                                         algorithm_name,
                                                         parameter_values,
                                                         {as_printed, command.digits()},
                                                         includes_proof_steps})));
  };
}

void declare_claims_command(Command& command) {
  const auto& claim_id = command.add_option<std::string>(
      "ID", claim_type_name,
      "The id of a claim to state in full, such as lemma-7. Without ID, the command lists all "
      "claims of the selected paper.");
  command.set_value_lister("ID", list_claim_ids);
  const auto& markdown_page = command.add_option<std::string>(
      "--markdown", "PAGE",
      "Print a page of the manual in Markdown: either the statements of the selected paper's "
      "claims, or its errata (the known errors in the paper).");
  command.set_values("--markdown", {"claims", "errata"});
  command.app().get_option("--markdown")->excludes("ID", "--json");
  const std::string& paper_id = command.add_paper_option(paper_help);
  command.action = [&] {
    if (command.app().count("--markdown") == 0)
      return command.print_report(make_claims_report(
          get_claims(claim_id.empty() ? StringList() : StringList{claim_id}, paper_id),
          !claim_id.empty()));
    command.require_listed_value("--markdown", markdown_page);
    write_output("", [&](Output& out) {
      out << (markdown_page == "claims" ? render_claims_markdown
                                        : render_errata_markdown)(get_paper(paper_id));
    });
    return Status::success;
  };
}

/// Declares the search options, and returns a function that builds SearchOptions from their values.
auto add_search_options(Command& command, const char* local_search_help) {
  const bool& as_printed = command.add_flag("--as-printed", as_printed_help);
  const auto& case_count = command.add_count_option(
      "--cases",
      "Generate N random test cases (games with parameter values) for each claim. Default: 300.",
      1);
  const auto& local_search_step_count = command.add_count_option("--climb", local_search_help);
  const auto& seed = command.add_count_option(
      "--seed",
      "Set the seed of the random search. The same seed gives the same results. Default: 0.");
  const StringList& start_paths = command.add_option<StringList>(
      "--start", file_type_name,
      "Use the game or counterexample in FILE as a starting point of the local search.");
  const Choices& budget_parameter = command.add_parameter_options({make_budget_parameter()});
  command.add_report_options();
  return [&] {
    return SearchOptions{{as_printed, command.digits()},
                         case_count.value_or(SearchOptions().case_count),
                         seed.value_or(0),
                         budget_parameter.find("budget").value_or(1),
                         local_search_step_count,
                         map_elements(start_paths, [&](const std::string& path) {
                           command.register_input(path);
                           return read_game_file(path).instance;
                         })};
  };
}

/// Runs `search_claim` on each of `claims` and prints the report. If a search throws, prints the
/// report of the results obtained before the exception, if there are any, and rethrows.
template <class Result>
Status search_claims(const Command& command, const Claims& claims, const SearchOptions& options,
                     const auto& search_claim, const std::function<void(Result&)>& save_result) {
  SearchSeries<Result> series;
  try {
    for (const Claim& claim : claims)
      series.run_search([&] { return search_claim(claim); }, save_result);
  } catch (const std::exception&) {
    consume_interrupt();
    if (!series.empty()) command.print_report(series.make_report(options));
    throw;
  }
  return command.print_report(series.make_report(options));
}

void declare_tighten_command(Command& command) {
  const StringList& claim_ids = add_claim_option(command);
  const std::string& paper_id = command.add_paper_option(paper_help);
  const auto& profile_variable = command.add_option<std::string>(
      "--over", "NAME",
      "Repeat the search at several fixed values of one quantity, and report the largest ratio at "
      "each value. NAME is discount, or the name of a parameter or variable of the claim.");
  const auto& profile_values_text = command.add_option<std::string>(
      "--values", "X,...",
      "List the values at which the quantity named by --over is fixed, separated by commas. "
      "Default: a built-in list for that quantity.");
  const auto& output_directory =
      command.add_option<std::string>("--out", directory_type_name,
                                      "Save the game with the largest ratio for each claim in the "
                                      "directory DIR. Default: nothing is saved.");
  const char* local_search_help =
      "Run N steps of local search for each claim, starting from the random cases with the largest "
      "ratios. Default without --over: 30 steps for each random case, or 8 for the claims that are "
      "slow to check, such as those of zhao-2021.";
  command.action = [&, get_search_options = add_search_options(command, local_search_help)] {
    const SearchOptions options = get_search_options();
    const Vector profile_values = parse_number_list(profile_values_text);
    return search_claims<TighteningResult>(
        command, get_claims(claim_ids, paper_id), options,
        [&](const Claim& claim) {
          return tighten(claim, options, to_option_key("--" + profile_variable), profile_values);
        },
        [&](TighteningResult& result) {
          if (!output_directory.empty() && result.worst_case.ratio)
            result.worst_case.search.save_instance(output_directory);
        });
  };
}

void declare_falsify_command(Command& command) {
  const StringList& claim_ids = add_claim_option(command);
  const auto& output_directory = command.add_option<std::string>(
      "--out", directory_type_name,
      "Save each counterexample as a JSON file in the directory DIR. Default: ./counterexamples.",
      "counterexamples");
  const std::string& paper_id = command.add_paper_option(paper_help);
  const char* local_search_help =
      "Run N steps of local search for each claim, starting from the random cases that come "
      "closest to violating it. Default: 20 steps for each random case, or fewer for the claims "
      "that are slow to check (1 step for every 2 cases for zhao-2021).";
  command.action = [&, get_search_options = add_search_options(command, local_search_help)] {
    const SearchOptions options = get_search_options();
    return search_claims<SearchResult>(
        command, get_claims(claim_ids, paper_id), options,
        [&](const Claim& claim) { return falsify(claim, options); },
        [&](SearchResult& result) { result.save_counterexample(output_directory); });
  };
}

}  // namespace

void declare_claim_commands(const CommandFactory& add_command) {
  declare_check_command(add_command(
      "check",
      "Check a paper's claims (its theorems, lemmas and equations) on one game. Given a "
      "counterexample file from `nashcert falsify`, check the claim that the file refutes.",
      "check examples/big-match.json --claim lemma-2 --outer 8"));
  declare_claims_command(add_command("claims",
                                     "List the claims (theorems, lemmas and equations) that "
                                     "nashcert can check, or state one claim in full.",
                                     "claims lemma-7"));
  declare_falsify_command(
      add_command("falsify",
                  "Search random games for counterexamples to a paper's claims. For a claim with "
                  "no counterexample, report the case that came closest to violating it.",
                  "falsify --claim lemma-14 --as-printed"));
  declare_tighten_command(add_command("tighten",
                                      "Measure how tight a claimed bound lhs <= rhs is, by "
                                      "searching for the game with the largest ratio lhs / rhs.",
                                      "tighten --claim shapley-1953/greedy-policy --cases 50"));
}

}  // namespace nashcert::cli
