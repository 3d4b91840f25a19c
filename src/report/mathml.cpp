// Conversion of the ASCII formulas in claim statements to MathML. It supports names of Greek
// letters, _ and ^ with {groups}, and the suffixes "bar" and "hat".

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <map>

#include "markup.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

std::string render_identifier(std::string_view name) {
  static const std::map<std::string_view, const char*> symbols{
      {"alpha", "α"}, {"beta", "β"}, {"gamma", "γ"}, {"epsilon", "ε"}, {"eta", "η"},
      {"theta", "θ"}, {"iota", "ι"}, {"kappa", "κ"}, {"mu", "μ"},      {"nu", "ν"},
      {"pi", "π"},    {"rho", "ρ"},  {"sigma", "σ"}, {"tau", "τ"},     {"phi", "φ"},
      {"psi", "ψ"},   {"inf", "∞"},  {"E", "𝔼"},     {"sum", "∑"},     {"grad", "∇"},
      {"sqrt", "√"}};
  if (const auto symbol = symbols.find(name); symbol != symbols.end())
    return fmt::format("<mi>{}</mi>", symbol->second);
  if (name == "nA" || name == "nB")
    return fmt::format("<msub><mi>n</mi><mi>{}</mi></msub>", name[1]);
  if (name.size() == 4 && (name.ends_with("bar") || name.ends_with("hat")))
    return fmt::format("<mi>{}{}</mi>", name[0], name.ends_with("bar") ? "&#x304;" : "&#x302;");
  return fmt::format("<mi>{}</mi>", name);
}

class MathmlConverter {
 public:
  explicit MathmlConverter(std::string_view formula) : remaining_text_(formula) {}

  /// Returns the MathML, split after infix operators because browsers cannot wrap a `math` element.
  /// The first element has the whole ASCII formula as its alternative text.
  std::string convert_formula() {
    std::string html = fmt::format(R"(<math alttext="{}">)", escape_markup(remaining_text_));
    while (!remaining_text_.empty()) {
      const std::string term = parse_term();
      html += term;
      if (term.starts_with("<mo form") && !remaining_text_.empty()) html += "</math><wbr><math>";
    }
    return html + "</math>";
  }

 private:
  bool try_consume_prefix(std::string_view prefix) {
    if (!remaining_text_.starts_with(prefix)) return false;
    remaining_text_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view consume_while(int (*predicate)(int)) {
    size_t length = 0;
    while (length < remaining_text_.size() &&
           predicate(static_cast<unsigned char>(remaining_text_[length])) != 0)
      ++length;
    return std::exchange(remaining_text_, remaining_text_.substr(length)).substr(0, length);
  }

  std::string parse_atom() {
    constexpr std::array<std::pair<const char*, const char*>, 6> infix_operators{
        {{" <= ", "≤"}, {" >= ", "≥"}, {" = ", "="}, {" > ", "&gt;"}, {" + ", "+"}, {" - ", "−"}}};
    for (const auto& [ascii, symbol] : infix_operators) {
      if (try_consume_prefix(ascii)) return fmt::format("<mo form=\"infix\">{}</mo>", symbol);
    }
    if (try_consume_prefix(" ~ ")) return brace_depth_ > 0 ? "<mo>∼</mo>" : "<mo>∝</mo>";
    if (try_consume_prefix(" ")) return "<mspace width=\"0.17em\"/>";
    if (try_consume_prefix("{")) {
      std::string group = "<mrow>";
      for (++brace_depth_; !remaining_text_.empty() && !try_consume_prefix("}");)
        group += parse_term();
      --brace_depth_;
      return group + "</mrow>";
    }
    if (const std::string_view name = consume_while(isalpha); !name.empty())
      return render_identifier(name);
    if (const std::string_view number = consume_while(isdigit); !number.empty())
      return fmt::format("<mn>{}</mn>", number);
    constexpr std::array<std::pair<const char*, const char*>, 4> punctuation{
        {{"||", "‖"}, {"...", "⋯"}, {"-", "−"}, {"*", "∗"}}};
    for (const auto& [ascii, symbol] : punctuation) {
      if (try_consume_prefix(ascii)) return fmt::format("<mtext>{}</mtext>", symbol);
    }
    if (remaining_text_.empty()) return "<mrow/>";
    return "<mtext>" +
           escape_markup(std::exchange(remaining_text_, remaining_text_.substr(1)).substr(0, 1)) +
           "</mtext>";
  }

  std::string parse_term() {
    const std::string base = parse_atom();
    std::string superscript = try_consume_prefix("'") ? "<mo>′</mo>" : "";
    const std::string subscript = try_consume_prefix("_") ? parse_atom() : "";
    if (try_consume_prefix("^")) superscript += parse_atom();
    if (superscript.empty())
      return subscript.empty() ? base : "<msub>" + base + subscript + "</msub>";
    superscript = "<mrow>" + superscript + "</mrow>";
    return subscript.empty() ? "<msup>" + base + superscript + "</msup>"
                             : "<msubsup>" + base + subscript + superscript + "</msubsup>";
  }

  std::string_view remaining_text_;
  int brace_depth_ = 0;
};

}  // namespace

std::string render_html_with_math(std::string_view text) {
  std::string html;
  for (bool is_formula = false; !text.empty(); is_formula = !is_formula) {
    const std::string_view segment = text.substr(0, text.find('`'));
    html += is_formula ? MathmlConverter(segment).convert_formula() : escape_markup(segment);
    text.remove_prefix(std::min(segment.size() + 1, text.size()));
  }
  return html;
}

}  // namespace nashcert
