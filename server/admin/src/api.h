// The routes under /api/, apart from HTTP.
#pragma once

#include <span>

#include "json.h"
#include "pileup/admin/service.h"

namespace pileup::admin {

/// The bodies of /healthz.
inline constexpr std::string_view kHealthyText = "ok\n";
inline constexpr std::string_view kStuckText = "the tick is stuck\n";

/// An order that asked to be checked first was not carried out. The message says what it would do.
class NeedsConfirmation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ApiRoute {
  std::string_view method;
  std::string_view name;
  std::vector<std::string> arguments;
  Json (*handle)(Backend& backend, const Json& arguments);
};

std::span<const ApiRoute> api_routes();

/// The answer to an order that was carried out, which is logged in the same words.
Json done(const std::string& message);

/// Throws InputError for an argument that is unknown, missing or bad.
Json call_route(const ApiRoute& route, Backend& backend, const Json& arguments);

}  // namespace pileup::admin
