#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "nashcert/report/page.hpp"

namespace nashcert {

/// Returns the number of code points in the UTF-8 `text`, which approximates its printed width.
inline size_t count_code_points(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

/// Returns `text` as escaped HTML, with the formulas between backticks converted to MathML.
std::string render_html_with_math(std::string_view text);

/// Returns `plot` as a standalone SVG document, which contains its legend and needs no stylesheet.
std::string render_plot_svg(const Plot& plot);

/// The CSS of HTML pages. Every rule is scoped to elements of the class "nashcert".
extern const std::string_view page_stylesheet;

}  // namespace nashcert
