#include "mesh/mesh_editing.h"

#include <algorithm>
#include <bit>

#include "geometry.h"
#include "mix_bits.h"

namespace pileup::import {
namespace {

constexpr std::uint32_t kNoIndex = 0xFFFFFFFF;

/// A mesh has one of these for each vertex or none, so `blank` fills in for the side that has none.
template <class Value>
void append_attribute(std::vector<Value>& all, std::size_t before, const std::vector<Value>& added,
                      std::size_t after, Value blank) {
  if (all.empty() && added.empty()) return;
  all.resize(before, blank);
  all.insert(all.end(), added.begin(), added.end());
  all.resize(after, blank);
}

/// Indices by hash, in four bytes a slot: a node for each of millions would not fit.
class IndexTable {
 public:
  explicit IndexTable(std::size_t most) : slots_(std::bit_ceil(most + most / 2 + 2), kNoIndex) {}

  /// The slot of the index that `matches`, or else the empty one where it would go.
  template <class Matches>
  std::uint32_t& slot(std::uint64_t hash, Matches matches) {
    std::size_t at = hash & (slots_.size() - 1);
    while (slots_[at] != kNoIndex && !matches(slots_[at])) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

 private:
  std::vector<std::uint32_t> slots_;
};

std::uint64_t hash_of(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return mix_bits(a * 0x9E3779B97F4A7C15 + b * 0xC2B2AE3D27D4EB4F + c);
}

class Welder {
 public:
  Welder(const std::vector<Position>& vertices, double tolerance)
      : vertices_(vertices), tolerance_(tolerance), table_(vertices.size()) {}

  /// The first vertex given that is at this one's place.
  std::uint32_t place_of(std::uint32_t vertex) {
    const Position p = vertices_[vertex];
    const auto is_near = [&](std::uint32_t other) {
      const Vector offset = to_vector(vertices_[other]) - to_vector(p);
      return dot(offset, offset) <= tolerance_ * tolerance_;
    };
    for (auto x = cell(p.x - tolerance_); x <= cell(p.x + tolerance_); ++x) {
      for (auto y = cell(p.y - tolerance_); y <= cell(p.y + tolerance_); ++y) {
        for (auto z = cell(p.z - tolerance_); z <= cell(p.z + tolerance_); ++z) {
          const std::uint32_t found = table_.slot(hash_of(x, y, z), is_near);
          if (found != kNoIndex) return found;
        }
      }
    }
    return table_.slot(hash_of(cell(p.x), cell(p.y), cell(p.z)), is_near) = vertex;
  }

 private:
  /// Offset, so that round coordinates fall mid-cell and need one look-up.
  std::int64_t cell(double coordinate) const {
    return static_cast<std::int64_t>(std::floor(coordinate / (10 * tolerance_) + 0.5));
  }

  const std::vector<Position>& vertices_;
  double tolerance_;
  IndexTable table_;
};

/// For each vertex in use, the first one at its place.
std::vector<std::uint32_t> welded_places(const Mesh& mesh) {
  Bounds box = kNoBounds;
  for (const Triangle& triangle : mesh.triangles) grow(box, mesh.vertices[triangle.vertices[0]]);
  // Less than a millimetre in a model that has yet to be scaled up.
  Welder welder(mesh.vertices, std::clamp(length(size_of(box)) * 1e-4, 1e-7, 1e-3));
  std::vector<std::uint32_t> places(mesh.vertices.size(), kNoIndex);
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t vertex : triangle.vertices) {
      if (places[vertex] == kNoIndex) places[vertex] = welder.place_of(vertex);
    }
  }
  return places;
}

void drop_useless_faces(Mesh& mesh, const std::vector<std::uint32_t>& places) {
  const auto sorted_places = [&](const Triangle& triangle) {
    const auto [a, b, c] = triangle.vertices;
    std::array<std::uint32_t, 3> corners{places[a], places[b], places[c]};
    std::sort(corners.begin(), corners.end());
    return corners;
  };
  IndexTable seen(mesh.triangles.size());
  std::uint32_t kept = 0;
  for (const Triangle triangle : mesh.triangles) {
    const std::array<std::uint32_t, 3> corners = sorted_places(triangle);
    const Vector origin = to_vector(mesh.vertices[corners[0]]);
    const Vector a = to_vector(mesh.vertices[corners[1]]) - origin;
    const Vector b = to_vector(mesh.vertices[corners[2]]) - origin;
    if (length(cross(a, b)) <= 1e-7 * std::max(dot(a, a), dot(b, b))) continue;

    std::uint32_t& slot = seen.slot(
        hash_of(corners[0], corners[1], corners[2]),
        [&](std::uint32_t other) { return sorted_places(mesh.triangles[other]) == corners; });
    if (slot == kNoIndex) {
      mesh.triangles[slot = kept++] = triangle;
    } else if (!mesh.materials[mesh.triangles[slot].material].collides) {
      mesh.triangles[slot] = triangle;  // Scenery must not hide ground.
    }
  }
  mesh.triangles.resize(kept);
}

/// Leaves one vertex for each place, uv and colour in use.
void merge_vertices(Mesh& mesh, const std::vector<std::uint32_t>& places) {
  const auto uv = [&](std::uint32_t v) {
    return mesh.uvs.empty() ? 0 : std::bit_cast<std::uint64_t>(mesh.uvs[v]);
  };
  const auto colour = [&](std::uint32_t v) {
    const Colour c = mesh.colours.empty() ? Colour{} : mesh.colours[v];
    return static_cast<std::uint64_t>(c.r << 16 | c.g << 8 | c.b);
  };
  Mesh merged;
  IndexTable seen(mesh.vertices.size());
  std::vector<std::uint32_t> renumbered(mesh.vertices.size(), kNoIndex);
  const auto renumber = [&](std::uint32_t v) {
    std::uint32_t& first = seen.slot(hash_of(places[v], uv(v), colour(v)), [&](std::uint32_t w) {
      return places[w] == places[v] && uv(w) == uv(v) && colour(w) == colour(v);
    });
    if (first != kNoIndex) return renumbered[first];
    first = v;
    merged.vertices.push_back(mesh.vertices[places[v]]);
    if (!mesh.uvs.empty()) merged.uvs.push_back(mesh.uvs[v]);
    if (!mesh.colours.empty()) merged.colours.push_back(mesh.colours[v]);
    return static_cast<std::uint32_t>(merged.vertices.size() - 1);
  };
  for (Triangle& triangle : mesh.triangles) {
    for (std::uint32_t& vertex : triangle.vertices) {
      if (renumbered[vertex] == kNoIndex) renumbered[vertex] = renumber(vertex);
      vertex = renumbered[vertex];
    }
  }
  mesh.vertices = std::move(merged.vertices);
  mesh.uvs = std::move(merged.uvs);
  mesh.colours = std::move(merged.colours);
}

}  // namespace

void append_mesh(Mesh& all, const Mesh& piece, std::span<const std::uint32_t> materials) {
  const std::size_t before = all.vertices.size(), after = before + piece.vertices.size();
  for (Triangle triangle : piece.triangles) {
    triangle.material = materials[triangle.material];
    for (std::uint32_t& index : triangle.vertices) index += static_cast<std::uint32_t>(before);
    all.triangles.push_back(triangle);
  }
  all.vertices.insert(all.vertices.end(), piece.vertices.begin(), piece.vertices.end());
  append_attribute(all.uvs, before, piece.uvs, after, {0, 0});
  append_attribute(all.colours, before, piece.colours, after, {255, 255, 255});
}

void clean_up(Mesh& mesh) {
  const std::vector<std::uint32_t> places = welded_places(mesh);
  drop_useless_faces(mesh, places);
  merge_vertices(mesh, places);
}

}  // namespace pileup::import
