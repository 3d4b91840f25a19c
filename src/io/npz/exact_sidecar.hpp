#pragma once

#include "nashcert/game/arrays.hpp"
#include "nashcert/io/game_file.hpp"

namespace nashcert {

/// Builds the game of `arrays`, and restores from `sidecar` (the archive's exact JSON copy) the
/// unedited exact numbers, names, labels, features and start distributions. Data in `setting` and
/// `arrays` takes precedence. If the shapes differ, `sidecar` is ignored and a note is added.
Replay merge_exact_sidecar(ArrayGame arrays, GameSetting setting, Replay sidecar);

}  // namespace nashcert
