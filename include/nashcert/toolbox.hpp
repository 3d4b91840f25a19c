/// @file
/// Includes everything that a paper's algorithms and claims need, as listed in docs/toolbox.md.

#pragma once

#include "nashcert/algorithms/npg.hpp"
#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/best_response.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/game/softmax.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/gradient.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/iterates.hpp"
#include "nashcert/stage/matrix_game.hpp"
