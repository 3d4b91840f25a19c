/// @file
/// Includes the headers that most programs need.

#pragma once

#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/best_response.hpp"
#include "nashcert/equilibrium/evaluate.hpp"
#include "nashcert/equilibrium/exploitability.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/equilibrium/verify.hpp"
#include "nashcert/evaluation/policy_gradient.hpp"
#include "nashcert/game/arrays.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/game/families.hpp"
#include "nashcert/io/solution_file.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/formatter.hpp"
#include "nashcert/oracle/compare.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/falsify.hpp"

// The algorithms of zhao-2021, from proofs_checks/zhao-2021/include.
#include "nashcert/algorithms/run.hpp"
#include "nashcert/stage/matrix_game.hpp"
#include "nashcert/zhao/sampling.hpp"
