// The level and its cars from above, for the web page. Both carry the same `level_serial` until the
// level changes.
#pragma once

#include "json.h"
#include "pileup/admin/server_handle.h"

namespace pileup::admin {

/// The route or, on a level without one, the largest triangles.
Json map_json(ServerHandle& handle);
/// [x, z, player] for each car, or for an even sample of very many.
Json cars_json(ServerHandle& handle);

}  // namespace pileup::admin
