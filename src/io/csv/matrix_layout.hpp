#pragma once

#include <limits>
#include <span>

#include "nashcert/io/csv.hpp"
#include "nashcert/io/game_file.hpp"

namespace nashcert {

/// The position of the payoffs and their labels in a CSV document.
struct MatrixLayout {
  /// Locates the payoffs in `rows`, which must outlive this object. Detects the labelled axes if
  /// `labelled_axes` is unset. Throws InputError if `rows` has no rectangular block of payoffs.
  MatrixLayout(std::span<const CsvRow> rows, std::optional<LabelledAxes> labelled_axes);

  /// Returns the label of each row of `body`, or an empty vector if the rows have no labels.
  std::vector<std::string> get_row_labels() const;
  /// Returns the label of each payoff column, or an empty vector if `header` is null or a title.
  /// Throws InputError if the label count differs from column_count().
  std::vector<std::string> get_column_labels() const;
  size_t column_count() const { return body[0].cells.size() - first_column; }

  /// The rows that contain payoffs.
  std::span<const CsvRow> body;
  /// The row above `body`, which contains column labels or a title, or null.
  const CsvRow* header = nullptr;
  /// The index of the first column that contains payoffs.
  size_t first_column = std::numeric_limits<size_t>::max();
  bool has_row_labels = false;

 private:
  bool has_numbered_header() const;
};

/// Throws InputError if the first row or column of `payoffs` could be labels, or the last one could
/// be a summary of the others. `has_explicit_labels` is true if the user passed --labels.
void require_unambiguous_layout(const MatrixLayout& layout, const Matrix<Fraction>& payoffs,
                                const PerPlayer<ActionDetails>& details, bool has_explicit_labels);

/// Reads `document` as a payoff matrix. Throws InputError if it is malformed or ambiguous.
Game read_csv_matrix(CsvDocument& document, const ReadOptions& options);

}  // namespace nashcert
