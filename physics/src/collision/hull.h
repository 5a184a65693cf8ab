#pragma once

#include <memory>
#include <span>

#include "collision/convex.h"

namespace pileup::collision {

/// Makes `hull` the convex hull of at most kMaxHullPoints finite points, and returns the topology
/// that it points to. Returns null if the points lie in one plane.
std::shared_ptr<const Topology> wrap_hull(std::span<const Vec3> points, Convex& hull);

}  // namespace pileup::collision
