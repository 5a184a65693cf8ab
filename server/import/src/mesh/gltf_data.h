// The containers, buffers and accessors of glTF 2.0. Errors leave out the file's name.
#pragma once

#include <map>
#include <memory>

#include "draft.h"
#include "json_view.h"
#include "pileup/physics/error.h"

namespace pileup::import {

inline constexpr std::size_t kMaxMeshoptBytes = std::size_t{512} << 20;  ///< As unpacked.

/// A typed array, already checked to lie within its bytes.
struct Accessor {
  enum class Component : std::size_t {
    kInt8 = 5120,
    kUint8,
    kInt16,
    kUint16,
    kUint32 = 5125,
    kFloat,
  };

  std::size_t count = 0;
  std::size_t width = 0;  ///< Components in each item.
  Component component = Component::kFloat;
  bool normalised = false;
  std::size_t stride = 0;
  const char* data = nullptr;
  std::shared_ptr<std::string> owned;  ///< Holds `data` when no buffer does.

  double at(std::size_t item, std::size_t part = 0) const;
  std::size_t component_size() const;
  /// Gives it tightly packed bytes of its own, all zero.
  char* allocate();
};

/// The arrays of one primitive. Those that it lacks have a count of 0.
struct PrimitiveArrays {
  Accessor indices, positions, uvs, colours;
};

class GltfData {
 public:
  /// `bytes` is a whole .gltf or .glb file.
  GltfData(std::string bytes, const std::filesystem::path& path, Draft& draft);
  GltfData(const GltfData&) = delete;
  GltfData& operator=(const GltfData&) = delete;

  const JsonView& json() const { return json_; }
  /// `index` holds the number of an accessor, whose items have `least_width` components or more.
  Accessor accessor(const JsonView& index, std::size_t least_width);
  /// `uv_set` is the name of the attribute to take for uvs, or empty for none.
  PrimitiveArrays arrays(const JsonView& primitive, const std::string& uv_set);
  /// The index in the level of an image, or -1 with a warning. `cutoff` is add_texture()'s.
  std::int32_t texture(const JsonView& image_index, std::optional<double> cutoff);

  void warn(std::string_view fault) const;
  /// Runs `read`, on which only looks depend. If it fails, warns that `what` is left out.
  template <class Read>
  void try_looks(std::string_view what, Read read) const {
    try {
      read();
    } catch (const InputError& error) {
      warn(fmt::format("{} is left out: {}", what, error.what()));
    }
  }

 private:
  std::string_view buffer(const JsonView& index);
  std::string_view view(const JsonView& index);
  /// The part of a buffer that `entry` gives.
  std::string_view range(const JsonView& entry);
  /// Points `array` into the view that `holder` names.
  void locate(Accessor& array, const JsonView& holder);
  void apply_sparse(Accessor& array, const JsonView& sparse);

  std::string bytes_;
  const std::filesystem::path& path_;
  Draft& draft_;
  JsonView json_;
  std::string_view binary_chunk_;
  std::map<std::size_t, std::string> buffers_, meshopt_views_;
  std::size_t unpacked_bytes_ = 0, meshopt_bytes_ = 0;
};

/// Decodes a primitive's KHR_draco_mesh_compression, from the bytes of the view that it names.
PrimitiveArrays decode_draco(std::string_view bytes, const JsonView& primitive,
                             const std::string& uv_set, const GltfData& data);

/// Decodes a buffer view's meshopt `extension`, to no more than `room` bytes.
std::string decode_meshopt(std::string_view packed, const JsonView& extension, std::size_t room);

}  // namespace pileup::import
