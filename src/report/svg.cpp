// The SVG writer for plots. Each point is drawn at the midpoint of its enclosure.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "markup.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Maps axis coordinates to pixels. On a logarithmic axis, the coordinate of x is log10(x).
class Axis {
 public:
  Axis(bool is_logarithmic, double first_pixel, double last_pixel)
      : is_logarithmic_(is_logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel) {}

  /// Returns the coordinate of `x`. On a logarithmic axis, returns std::nullopt unless x > 0.
  std::optional<double> to_coordinate(const Real& x) const {
    if (!is_logarithmic_) return x.estimate();
    return surely_less(0, x) ? std::optional(x.estimate_log2() * std::log10(2.0)) : std::nullopt;
  }

  /// Sets the range to contain `coordinates`, with a tick spacing from 1, 2, 5, 10, 20, ...
  void fit_range(const std::vector<double>& coordinates) {
    min_coordinate_ = coordinates.empty() ? 0 : std::floor(std::ranges::min(coordinates) + 1e-9);
    max_coordinate_ =
        coordinates.empty()
            ? 1
            : std::max(std::ceil(std::ranges::max(coordinates) - 1e-9), min_coordinate_ + 1);
    for (int i = 0; (max_coordinate_ - min_coordinate_) / tick_spacing_ > 6; ++i)
      tick_spacing_ *= i % 3 == 1 ? 2.5 : 2;
    min_coordinate_ = tick_spacing_ * std::floor(min_coordinate_ / tick_spacing_);
    max_coordinate_ = tick_spacing_ * std::ceil(max_coordinate_ / tick_spacing_);
  }

  double to_pixel(double coordinate) const {
    return first_pixel_ + (coordinate - min_coordinate_) / (max_coordinate_ - min_coordinate_) *
                              (last_pixel_ - first_pixel_);
  }

  /// Returns the pixel position and the SVG markup of each tick.
  std::vector<std::pair<double, std::string>> make_ticks() const {
    const double range = max_coordinate_ - min_coordinate_;
    if (is_logarithmic_ && range == 1 && std::abs(min_coordinate_) <= 2) {
      return map_elements(std::vector{1, 2, 5, 10}, [&](int factor) {
        return std::pair(to_pixel(min_coordinate_ + std::log10(factor)),
                         fmt::format("{:g}", factor * std::pow(10, min_coordinate_)));
      });
    }
    return tabulate(static_cast<size_t>(std::lround(range / tick_spacing_)) + 1, [&](size_t i) {
      const double coordinate = min_coordinate_ + static_cast<double>(i) * tick_spacing_;
      const std::string number =
          fmt::format("{}{:g}", coordinate < 0 ? "−" : "", std::abs(coordinate));
      return std::pair(
          to_pixel(coordinate),
          is_logarithmic_ ? R"(10<tspan dy="-5" font-size="9">)" + number + "</tspan>" : number);
    });
  }

 private:
  bool is_logarithmic_;
  double first_pixel_;
  double last_pixel_;
  double min_coordinate_ = 0;
  double max_coordinate_ = 1;
  double tick_spacing_ = 1;
};

/// The visible points of one series, in axis coordinates.
using SeriesCoordinates = std::vector<std::pair<double, double>>;

constexpr double figure_width = 420;
constexpr double left_edge = 66;
constexpr double right_edge = 396;
constexpr double top_edge = 14;
constexpr double bottom_edge = 234;
constexpr double first_legend_line = bottom_edge + 62;
constexpr double legend_line_height = 17;

/// The presentation attributes of one series.
struct SeriesStyle {
  const char* colour;
  const char* dash_array;
  /// The path of the marker, relative to its centre, or null if the series has no markers.
  const char* marker_path;
};

/// Returns the style of series `index`. The colours are Okabe and Ito's, which remain distinct with
/// colour blindness. The first 15 series also differ by marker or dash pattern.
SeriesStyle select_series_style(const Series& series, size_t index) {
  if (series.is_reference) return {"#666", "5 4", nullptr};
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#000"};
  constexpr std::array marker_paths{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z",
                                    "m0-4.2l4 7h-8z", "m0-4l4 4-4 4-4-4z", "m0 4.2l4-7h-8z"};
  constexpr std::array dash_arrays{"none", "8 3 2 3", "2 3"};
  return {colours.at(index % colours.size()),
          dash_arrays.at(index / marker_paths.size() % dash_arrays.size()),
          marker_paths.at(index % marker_paths.size())};
}

/// Returns a `text` element with `attributes`. Its font shrinks if the text could exceed
/// `max_width`.
std::string render_fitted_text(const std::string& attributes, std::string_view text,
                               double max_width) {
  constexpr double character_width =
      0.56;  // The mean in DejaVu Sans, as a fraction of the font size.
  const double font_size = std::min(
      12.0, max_width / (character_width * static_cast<double>(count_code_points(text) + 1)));
  return fmt::format(R"(<text {} font-size="{:.1f}">{}</text>)", attributes, font_size,
                     escape_markup(text));
}

std::string render_axes(const Plot& plot, const Axis& x_axis, const Axis& y_axis) {
  std::string grid_path;
  std::string labels;
  for (const auto& [position, label] : x_axis.make_ticks()) {
    grid_path += fmt::format("M{:.1f} {}V{}", position, top_edge, bottom_edge);
    labels += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", position,
                          bottom_edge + 22, label);
  }
  for (const auto& [position, label] : y_axis.make_ticks()) {
    grid_path += fmt::format("M{} {:.1f}H{}", left_edge, position, right_edge);
    labels += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left_edge - 6,
                          position + 4, label);
  }
  return fmt::format(
             R"(<path d="{}" stroke="#e3e6ea"/><path d="M{} {}H{}V{}H{}z" fill="none" stroke="#444"/>)",
             grid_path, left_edge, top_edge, right_edge, bottom_edge, left_edge) +
         labels +
         render_fitted_text(fmt::format(R"(x="{}" y="{}" text-anchor="middle")",
                                        (left_edge + right_edge) / 2, bottom_edge + 42),
                            plot.x_label, right_edge - left_edge) +
         render_fitted_text(
             fmt::format(R"svg(transform="translate(14 {}) rotate(-90)" text-anchor="middle")svg",
                         (top_edge + bottom_edge) / 2),
             plot.y_label, top_edge + bottom_edge);
}

/// Returns the line through `pixels`, with a marker at each of `marker_pixels`.
std::string render_curve(const SeriesStyle& style, const SeriesCoordinates& pixels,
                         const SeriesCoordinates& marker_pixels) {
  std::string points;
  for (const auto& [x, y] : pixels) points += fmt::format("{:.1f},{:.1f} ", x, y);
  std::string svg = fmt::format(
      R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.6" stroke-dasharray="{}"/>)",
      points, style.colour, style.dash_array);
  if (style.marker_path == nullptr) return svg;
  std::string markers;
  for (const auto& [x, y] : marker_pixels)
    markers += fmt::format("M{:.1f} {:.1f}{}", x, y, style.marker_path);
  return svg + fmt::format(R"(<path d="{}" fill="{}"/>)", markers, style.colour);
}

/// Returns those of `pixels` that get a marker: all of a short series, and otherwise a subset whose
/// horizontal spacing keeps the markers apart.
SeriesCoordinates select_marker_pixels(const SeriesCoordinates& pixels) {
  constexpr size_t max_fully_marked_count = 24;
  constexpr double min_spacing = 25;
  if (pixels.size() <= max_fully_marked_count) return pixels;
  SeriesCoordinates marker_pixels;
  for (const auto& pixel : pixels) {
    if (marker_pixels.empty() || std::abs(pixel.first - marker_pixels.back().first) >= min_spacing)
      marker_pixels.push_back(pixel);
  }
  return marker_pixels;
}

/// Returns line `index` of the legend, for a series with `visible_count` points that are drawn.
std::string render_legend_entry(const Series& series, size_t index, size_t visible_count) {
  constexpr double sample_begin = 20;
  constexpr double sample_end = sample_begin + 30;
  constexpr double text_begin = sample_end + 8;
  const double y = first_legend_line + legend_line_height * static_cast<double>(index);
  return render_curve(select_series_style(series, index), {{sample_begin, y}, {sample_end, y}},
                      {{(sample_begin + sample_end) / 2, y}}) +
         render_fitted_text(
             fmt::format(R"(x="{}" y="{}")", text_begin, y + 4),
             series.name + (visible_count == series.points.size() ? ""
                            : visible_count == 0 ? " (not drawn: 0 or infinite)"
                                                 : " (not drawn where 0 or infinite)"),
             figure_width - text_begin);
}

}  // namespace

std::string render_plot_svg(const Plot& plot) {
  Axis x_axis(plot.has_logarithmic_x, left_edge, right_edge);
  Axis y_axis(true, bottom_edge, top_edge);
  std::vector<double> x_coordinates;
  std::vector<double> y_coordinates;
  const std::vector<SeriesCoordinates> curves =
      map_elements(plot.series, [&](const Series& series) {
        SeriesCoordinates curve;
        for (const auto& point : series.points) {
          const std::optional<double> x = x_axis.to_coordinate(point.first);
          const std::optional<double> y = y_axis.to_coordinate(point.second);
          if (!x || !y || !std::isfinite(*x + *y)) continue;
          curve.emplace_back(x_coordinates.emplace_back(*x), y_coordinates.emplace_back(*y));
        }
        return curve;
      });
  x_axis.fit_range(x_coordinates);
  y_axis.fit_range(y_coordinates);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica, Arial, sans-serif" font-size="12"><title>{2}</title>)"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>{3})",
      figure_width, first_legend_line + legend_line_height * static_cast<double>(curves.size()),
      escape_markup(plot.title), render_axes(plot, x_axis, y_axis));
  for (size_t i = 0; i < curves.size(); ++i) {
    const SeriesCoordinates pixels = map_elements(curves[i], [&](const auto& point) {
      return std::pair(x_axis.to_pixel(point.first), y_axis.to_pixel(point.second));
    });
    svg +=
        render_curve(select_series_style(plot.series[i], i), pixels, select_marker_pixels(pixels)) +
        render_legend_entry(plot.series[i], i, pixels.size());
  }
  return svg + "</svg>";
}

}  // namespace nashcert
