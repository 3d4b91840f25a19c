#pragma once

#include "nashcert/io/game_file.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {

/// Returns options.discount, or else `file_discount`, or else 1 if options.horizon, options.average
/// or options.reach is set. Throws InputError if none of these applies.
inline Real resolve_discount(const ReadOptions& options, const std::optional<Real>& file_discount) {
  if (options.discount) return *options.discount;
  if (file_discount) return *file_discount;
  if (options.horizon || options.average || options.reach) return 1;
  throw InputError(
      "the discount is missing from the input; expected --discount, --horizon or --average");
}

}  // namespace nashcert
