#pragma once

#include "nashcert/number/precision.hpp"
#include "nashcert/number/real.hpp"

namespace nashcert {

/// Gives the number and linalg layers access to the representation of Real.
class RealAccess {
 public:
  static const fmpq* rational(const Real& x) { return &x.rational_; }
  static fmpq* rational(Real& x) { return &x.rational_; }
  static const arb_struct* ball(const Real& x) { return &x.ball_; }

  /// Converts `x` to a ball in place if it is exact, and returns that ball.
  static arb_struct* convert_to_ball(Real& x) {
    if (x.is_exact_) {
      fmpq rational_value = x.rational_;
      x.is_exact_ = false;
      init_ball(x.ball_, rational_value);
      if (COEFF_IS_MPZ(rational_value.num) || COEFF_IS_MPZ(rational_value.den))
        fmpq_clear(&rational_value);
    }
    return &x.ball_;
  }

  /// Initialises `ball` to enclose `rational_value` at the working precision.
  static void init_ball(arb_struct& ball, const fmpq& rational_value) {
    arb_init(&ball);
    if (rational_value.den != 1) {
      arb_set_fmpq(&ball, &rational_value, working_bits());
    } else if (rational_value.num != 0) {
      arf_set_fmpz(arb_midref(&ball), &rational_value.num);
    }
  }
};

/// A read-only Arb ball for any Real. A rational is converted, and a ball is referenced.
class BallView {
 public:
  explicit BallView(const Real& x) : ball_(x.is_exact() ? &converted_ball_ : RealAccess::ball(x)) {
    if (x.is_exact()) RealAccess::init_ball(converted_ball_, *RealAccess::rational(x));
  }
  BallView(const BallView&) = delete;
  BallView& operator=(const BallView&) = delete;
  ~BallView() {
    if (ball_ == &converted_ball_) arb_clear(&converted_ball_);
  }

  const arb_struct* get() const { return ball_; }

 private:
  arb_struct converted_ball_;  // Initialised only for a rational.
  const arb_struct* ball_;
};

/// Calls an Arb function of the form function(result, operands..., bits) at the working
/// precision.
template <class Function, class... Operands>
Real call_arb(Function function, const Operands&... operands) {
  Real result;
  function(RealAccess::convert_to_ball(result), BallView(operands).get()..., working_bits());
  return result;
}

/// Formats `x` as "midpoint +/- radius" for an error message.
std::string describe_ball(const Real& x);

}  // namespace nashcert
