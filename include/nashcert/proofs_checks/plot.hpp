/// @file
/// The data of the figures that reports draw.

#pragma once

#include <string>
#include <vector>

#include "nashcert/number/real.hpp"

namespace nashcert {

/// A named curve of (x, y) points.
struct Series {
  /// The curve's name in the legend.
  std::string name;
  /// The (x, y) coordinates, in drawing order.
  std::vector<std::pair<Real, Real>> points;
  /// Whether the curve is a baseline for comparison, such as the trivial bound.
  bool is_reference = false;
};

/// A line plot with a logarithmic vertical axis.
struct Plot {
  /// The base name of the plot's CSV file.
  std::string id;
  /// The title of the plot.
  std::string title;
  /// The label of the horizontal axis.
  std::string x_label;
  /// The label of the vertical axis.
  std::string y_label;
  /// Whether the horizontal axis is logarithmic too.
  bool has_logarithmic_x = false;
  /// The curves to draw.
  std::vector<Series> series;
};

/// A group of plots under one heading.
struct Figures {
  /// The heading of the group in a report.
  std::string heading;
  /// The plots, in display order.
  std::vector<Plot> plots;
};

}  // namespace nashcert
