#pragma once

#include <string>

#include "nashcert/oracle/compare.hpp"

namespace nashcert {

/// Compares the JSON document `answer_text` with the reference solution of `game`.
inline ComparisonResult compare_answer(const Game& game, const std::string& answer_text,
                                       const CompareOptions& options = {}) {
  return Oracle(game).compare(Json::parse(answer_text), options);
}

}  // namespace nashcert
