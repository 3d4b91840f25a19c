#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Page, EscapesMarkupAndControlCharacters) {
  const std::string unsafe_text = "<script>\x1b[2J`x`";
  const Page page{
      unsafe_text,
      {Heading{unsafe_text}, Paragraph{unsafe_text}, CodeListing{unsafe_text},
       ReportTable{{unsafe_text}, {{unsafe_text}}, 0},
       DefinitionList{{{unsafe_text, {unsafe_text}}}},
       Plot{unsafe_text, unsafe_text, unsafe_text, unsafe_text, false, {{unsafe_text, {{1, 2}}}}},
       ClaimCard{unsafe_text,
                 unsafe_text,
                 unsafe_text,
                 unsafe_text,
                 {{unsafe_text}},
                 {{unsafe_text, unsafe_text}},
                 {{unsafe_text}}}},
      unsafe_text};
  const std::string html = write_to_string([&](Output& out) { write_html(out, page); });
  EXPECT_THAT(html,
              Not(::testing::AnyOf(HasSubstr("<script"), HasSubstr("\x1b"), HasSubstr("<math"))));
  EXPECT_THAT(write_to_string([&](Output& out) { write_terminal(out, page, false); }),
              Not(HasSubstr("\x1b")));
}

TEST(Page, AlignsColumnsAndColoursVerdicts) {
  const Page page{
      "", {ReportTable{{"state", "verdict", "n"}, {{"été", "fails", "1"}}, 1}}, "Done."};
  EXPECT_EQ(write_to_string([&](Output& out) { write_terminal(out, page, false); }),
            "state  verdict  n\nété    fails    1\n\nDone.\n");
  EXPECT_THAT(write_to_string([&](Output& out) { write_terminal(out, page, true); }),
              HasSubstr("\x1b[1;31mfails\x1b[0m"));
}

TEST(Page, PrintsConclusionFirstOnRequest) {
  Page page{"", {Paragraph{"Body."}}, "Done."};
  const auto render_terminal = [&](Output& out) { write_terminal(out, page, false); };
  const auto render_latex = [&](Output& out) { write_latex(out, page); };
  EXPECT_EQ(write_to_string(render_terminal), "Body.\nDone.\n");
  EXPECT_EQ(write_to_string(render_latex), "\\noindent Body.\n\n\\noindent Done.\n\n");
  page.is_conclusion_first = true;
  EXPECT_EQ(write_to_string(render_terminal), "Done.\nBody.\n");
  EXPECT_EQ(write_to_string(render_latex), "\\noindent Done.\n\n\\noindent Body.\n\n");
}

TEST(Page, WrapsDefinitionsWithHangingIndent) {
  const std::string long_word(90, 'w');
  const Page page{"",
                  {DefinitionList{{{"a", {long_word + " next", "second"}}, {"term", {"text"}}}}}};
  EXPECT_EQ(write_to_string([&](Output& out) { write_terminal(out, page, false); }),
            "a     " + long_word + "\n      next\n      second\nterm  text\n\n");
}

TEST(Page, KeepsAssignmentsAndOptionsOnOneLine) {
  const std::string long_word(92, 'w');
  const Page page{"", {Paragraph{long_word + " K = 12345"}, Paragraph{long_word + " --outer 5"}}};
  EXPECT_EQ(write_to_string([&](Output& out) { write_terminal(out, page, false); }),
            long_word + "\nK = 12345\n" + long_word + "\n--outer 5\n");
}

TEST(Page, OnlyProvedVerdictsHaveSeveritySuccess) {
  EXPECT_EQ(get_severity("holds (corrected form)"), Severity::success);
  EXPECT_EQ(get_severity("fails (as printed)"), Severity::failure);
  for (const char* verdict : {"vacuous", "vacuous (corrected form)", "agrees", "consistent"})
    EXPECT_EQ(get_severity(verdict), Severity::warning) << verdict;
}

TEST(Page, PlotHasLegendAndPowersOfTenInsideSvg) {
  const Plot plot{"p",      "Caption.",
                  "step k", "gap",
                  false,    {{"measured", {{1, 1}, {2, ratio(1, 1000)}}}, {"exact", {{1, 0}}}}};
  const std::string html = write_to_string([&](Output& out) { write_html(out, Page{"", {plot}}); });
  const std::string svg = html.substr(html.find("<svg"), html.find("</svg>") - html.find("<svg"));
  EXPECT_THAT(svg, ::testing::AllOf(HasSubstr("xmlns="), HasSubstr(">measured</text>"),
                                    HasSubstr(">exact (not drawn: 0 or infinite)</text>"),
                                    HasSubstr(">−3</tspan>"), Not(HasSubstr("class="))));
  EXPECT_THAT(html, HasSubstr("<figcaption>Caption. <a download=\"p.svg\""));
}

TEST(Page, RendersFormulasAsMathML) {
  const Page page{"", {Paragraph{"So `gamma^k <= Qbar_{tau}` & on", true}}, ""};
  EXPECT_THAT(
      write_to_string([&](Output& out) { write_html_fragment(out, page); }),
      HasSubstr("So <math alttext=\"gamma^k &#60;= "
                "Qbar_{tau}\"><msup><mi>γ</mi><mrow><mi>k</mi></mrow></msup><mo "
                "form=\"infix\">≤</mo></math><wbr>"
                "<math><msub><mi>Q&#x304;</mi><mrow><mi>τ</mi></mrow></msub></math> &#38; on"));
}

TEST(Page, PlotCsvEnclosesEachPoint) {
  const Plot plot{"p", "", "k", "", false, {{"=gap", {{2, ratio(1, 3)}}}}};
  EXPECT_EQ(write_to_string([&](Output& out) { write_plot_csv(out, plot); }),
            "series,k,lower,upper\n'=gap,2,0.333333333333333333,0.333333333333333334\n");
}

}  // namespace
}  // namespace nashcert
