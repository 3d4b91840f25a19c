// The HTML writer. Every string of a page is escaped with escape_markup.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "markup.hpp"
#include "nashcert/io/csv.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

const char* get_css_class(Severity severity) {
  constexpr std::array css_classes{"plain", "good", "doubtful", "bad"};
  return css_classes.at(static_cast<size_t>(severity));
}

std::string percent_encode(std::string_view text) {
  std::string encoded_text;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    encoded_text +=
        std::isalnum(byte) != 0 || character == '.' || character == ',' || character == '-'
            ? std::string(1, character)
            : fmt::format("%{:02X}", byte);
  }
  return encoded_text;
}

/// Returns an HTML id for `claim_id` that needs no escaping in an attribute or a URL fragment.
std::string make_anchor_id(std::string_view claim_id) {
  std::string anchor_id = "claim-" + percent_encode(claim_id);
  std::ranges::replace(anchor_id, '%', '_');
  return anchor_id;
}

struct HtmlWriter {
  Output& out;

  void write_element(const char* tag, std::string_view text,
                     const char* css_class = nullptr) const {
    out << "<" << tag << (css_class != nullptr ? fmt::format(" class=\"{}\"", css_class) : "")
        << ">" << escape_markup(text) << "</" << tag << ">";
  }

  void operator()(const Heading& heading) const { write_element("h2", heading.text); }

  void operator()(const Paragraph& paragraph) const {
    if (!paragraph.has_math) return write_element("p", paragraph.text);
    out << "<p>" << render_html_with_math(paragraph.text) << "</p>";
  }

  void operator()(const CodeListing& listing) const { write_element("pre", listing.text); }

  void operator()(const ReportTable& table) const {
    if (!table.collapsed_summary.empty()) {
      out << "<details>";
      write_element("summary", table.collapsed_summary);
    }
    out << "<div class=\"scroll\"><table" << (table.links.empty() ? "" : " class=\"claims\"")
        << "><tr>";
    for (const std::string& cell : table.header) write_element("th", cell);
    for (size_t row_index = 0; row_index < table.rows.size(); ++row_index) {
      const std::vector<std::string>& row = table.rows[row_index];
      const bool has_remark = row_index < table.remarks.size() && !table.remarks[row_index].empty();
      out << (has_remark ? "</tr>\n<tr class=\"continued\">" : "</tr>\n<tr>");
      const bool is_linked = row_index < table.links.size();
      if (is_linked) {
        out << "<td><a href=\"#" << make_anchor_id(table.links[row_index]) << "\">"
            << escape_markup(row[0]) << "</a></td>";
      }
      for (size_t i = is_linked ? 1 : 0; i < row.size(); ++i)
        write_element("td", row[i],
                      i == table.verdict_column ? get_css_class(get_severity(row[i])) : nullptr);
      if (!has_remark) continue;
      out << "</tr>\n<tr><td class=\"remark\" colspan=\"" << std::to_string(row.size()) << "\">"
          << escape_markup(table.remarks[row_index]) << "</td>";
    }
    out << "</tr></table></div>" << (table.collapsed_summary.empty() ? "" : "</details>");
  }

  void operator()(const DefinitionList& list) const {
    out << "<dl class=\"definitions\">";
    for (const DefinitionList::Entry& entry : list.entries) {
      write_element("dt", entry.term, get_css_class(entry.severity));
      for (const std::string& paragraph : entry.paragraphs) write_element("dd", paragraph);
    }
    out << "</dl>";
  }

  void write_download_link(const std::string& file_name, const char* media_type,
                           std::string_view content, const char* link_text) const {
    out << " <a download=\"" << escape_markup(file_name) << "\" href=\"data:" << media_type << ","
        << percent_encode(content) << "\">" << link_text << "</a>";
  }

  void operator()(const Plot& plot) const {
    const std::string svg = render_plot_svg(plot);
    out << "<figure>" << svg << "<figcaption>" << escape_markup(plot.title);
    write_download_link(plot.id + ".svg", "image/svg+xml", svg, "Save as SVG");
    write_download_link(plot.id + ".csv", "text/csv",
                        write_to_string([&](Output& csv) { write_plot_csv(csv, plot); }),
                        "Save as CSV");
    out << "</figcaption></figure>";
  }

  void operator()(const ClaimCard& card) const {
    out << "<article id=\"" << make_anchor_id(card.id) << "\"><h3>" << escape_markup(card.title)
        << " ";
    write_element("span", card.verdict, get_css_class(get_severity(card.verdict)));
    out << "</h3>";
    write_element("small", card.reference);
    for (const Paragraph& paragraph : card.paragraphs) (*this)(paragraph);
    out << "<dl>";
    for (const auto& [name, value] : card.fields) {
      out << "<div>";
      write_element("dt", name);
      write_element("dd", value);
      out << "</div>";
    }
    out << "</dl>";
    if (!card.unchecked_form.empty()) {
      out << "<aside>";
      for (const Paragraph& paragraph : card.unchecked_form) (*this)(paragraph);
      out << "</aside>";
    }
    out << "</article>";
  }
};

}  // namespace

void write_plot_csv(Output& out, const Plot& plot) {
  write_csv_row(out, {"series", plot.x_label, "lower", "upper"});
  for (const Series& series : plot.series) {
    for (const auto& [x, y] : series.points) {
      const int digits =
          15 + (surely_less(0, y) ? std::min(estimate_integer_digits(1 / y), 300) : 0);
      const EnclosureText bounds = format_enclosure(y.to_ball(), digits);
      write_csv_row(out, {escape_formula(series.name), fmt::format("{}", x.estimate()),
                          bounds.lower, bounds.upper});
    }
  }
}

void write_html_fragment(Output& out, const Page& page) {
  const HtmlWriter writer{out};
  out << "<style>" << page_stylesheet << "</style>\n<div class=\"nashcert\">";
  writer.write_element("h1", page.title);
  writer.write_element("p", page.conclusion, "conclusion");
  for (const PageBlock& block : page.blocks) {
    std::visit(writer, block);
    out << "\n";
  }
  out << "</div>\n";
}

void write_html(Output& out, const Page& page) {
  out << "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta name=\"generator\" content=\"nashcert " NASHCERT_VERSION
         "\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
         "'unsafe-inline'\">\n"
      << "<title>" << escape_markup(page.title) << "</title></head><body>\n";
  write_html_fragment(out, page);
  out << "</body></html>\n";
}

}  // namespace nashcert
