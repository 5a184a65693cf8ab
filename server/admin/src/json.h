#pragma once

#include <nlohmann/json.hpp>

#include "pileup/store/store.h"

namespace pileup::admin {

using Json = nlohmann::json;

/// Bytes that are not UTF-8, as in a file's name, are replaced rather than thrown at.
std::string dump(const Json& json);

/// The same in the API and for the webhook.
Json result_json(const store::StoredRound& result);

}  // namespace pileup::admin
