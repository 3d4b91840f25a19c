#pragma once

#include <simdjson.h>

#include "nashcert/io/json.hpp"

namespace nashcert {

namespace ondemand = simdjson::ondemand;

/// Reads `value` and its descendants. A syntax error throws simdjson_error.
Json read_json_tree(ondemand::value value);

/// Throws InputError for a second occurrence of `key` in an object.
[[noreturn]] void throw_repeated_key(std::string_view key);

/// Throws the same InputError as Json::parse(text), if any, without storing the values.
void require_valid_json(std::string_view text);

}  // namespace nashcert
