// The routes under /api/, apart from HTTP.
#pragma once

#include <span>

#include "json.h"
#include "pileup/admin/service.h"

namespace pileup::admin {

struct ApiRoute {
  std::string_view method;
  std::string_view name;
  std::vector<std::string> arguments;
  Json (*handle)(Backend& backend, const Json& arguments);
};

std::span<const ApiRoute> api_routes();

/// Throws InputError for an argument that is unknown, missing or bad.
Json call_route(const ApiRoute& route, Backend& backend, const Json& arguments);

}  // namespace pileup::admin
