/// @file
/// Includes GMP, FLINT and Arb in the required order.

#pragma once

// Arb is a separate library with FLINT 2, and is part of FLINT 3.
// clang-format off
#include <gmp.h>
#include <flint/flint.h>
#include <flint/fmpz.h>
#include <flint/fmpq.h>
#include <flint/fmpz_mat.h>
#include <flint/fmpq_mat.h>
#if __FLINT_RELEASE >= 30000
#include <flint/arb.h>
#else
#include <arb.h>
#endif
// clang-format on
