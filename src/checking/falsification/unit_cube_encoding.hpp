#pragma once

#include <vector>

#include "instance_editor.hpp"
#include "nashcert/proofs_checks/search_space.hpp"

namespace nashcert {

/// Encodes an instance's numbers as a point of the unit cube, for a continuous optimiser. A point
/// outside the cube is clamped to it, so faces and vertices are reached with positive probability.
class UnitCubeEncoding {
 public:
  /// The groups of coordinates. Variable i of the instance is the component `variables` + i.
  enum Component : size_t {
    discount,
    reward,
    transition,
    rho,
    sigma,
    terminal,
    x,
    f,
    value,
    variables
  };

  /// The coordinates of one scalar, or of the weights of one distribution.
  struct Block {
    size_t component;
    size_t offset;
    size_t size;
    bool is_distribution;
  };

  /// Encodes `instance`, which must hold the variables that its claim requested. If its stage
  /// values are equal, decoding preserves that.
  UnitCubeEncoding(const Instance& instance, const SearchSpace& space, bool reads_value);

  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<double>& initial_point() const { return initial_point_; }

  /// Returns the instance at `point`. Coordinates that differ from initial_point() are rounded to
  /// short decimals, and the others keep their exact numbers.
  InstanceEditor decode_point(const std::vector<double>& point) const;

  /// Whether the game has several states with equal stage values, so that V* is constant.
  bool has_constant_value = false;

 private:
  /// Visits every scalar and distribution of the instance, in coordinate order.
  template <class ScalarVisitor, class DistributionVisitor>
  void visit_numbers(InstanceEditor& editor, Vector& value_errors,
                     const ScalarVisitor& visit_scalar,
                     const DistributionVisitor& visit_distribution) const;

  InstanceEditor base_;
  /// The result of InstanceEditor::compute_value_errors, or empty. If it is not empty, it is
  /// encoded instead of the value function, which is decoded as V* plus these errors.
  Vector value_errors_;
  const SearchSpace* space_;
  std::vector<Block> blocks_;
  std::vector<double> initial_point_;
};

}  // namespace nashcert
