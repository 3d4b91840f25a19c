#pragma once

#include <variant>

#include "nashcert/game/arrays.hpp"

namespace nashcert {

/// One array in NumPy's .npy format. Object arrays are rejected, since they require unpickling.
class NpyArray {
 public:
  /// Parses the .npy file `bytes`. Throws InputError if the header is malformed, the dtype is not
  /// supported, or the data size differs from the shape. The size is checked before allocation.
  explicit NpyArray(std::string_view bytes);

  /// Returns a view of the entries. Throws InputError if they are strings.
  NumberArray as_numbers() const;
  /// Returns the entries. Throws InputError if they are numbers, or the array is empty.
  const std::vector<std::string>& as_strings() const;

 private:
  std::vector<size_t> shape_;
  bool fortran_order_ = false;
  std::variant<std::vector<double>, std::vector<float>, std::vector<std::int64_t>,
               std::vector<std::string>>
      entries_;
};

/// Returns the bytes of an .npy file. `data` must be encoded in `dtype`, such as "<f8".
std::string serialise_npy(const char* dtype, const std::vector<size_t>& shape,
                          std::span<const std::byte> data);

}  // namespace nashcert
