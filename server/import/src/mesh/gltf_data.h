// The containers, buffers and accessors of glTF 2.0. Errors leave out the file's name.
#pragma once

#include <map>
#include <memory>

#include "draft.h"
#include "mesh/json_view.h"

namespace pileup::import {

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
  /// The index in the level of an image, or -1 with a warning.
  std::int32_t texture(const JsonView& image_index);

 private:
  std::string_view buffer(const JsonView& index);
  std::string_view view(const JsonView& index);
  /// Points `array` into the view that `holder` names.
  void locate(Accessor& array, const JsonView& holder);
  void apply_sparse(Accessor& array, const JsonView& sparse);

  std::string bytes_;
  const std::filesystem::path& path_;
  Draft& draft_;
  JsonView json_;
  std::string_view binary_chunk_;
  std::map<std::size_t, std::string> buffers_;
  std::size_t unpacked_bytes_ = 0;
};

/// Decodes a primitive's KHR_draco_mesh_compression. `attributes` is that extension's own.
PrimitiveArrays decode_draco(std::string_view bytes, const JsonView& attributes,
                             const std::string& uv_set);

}  // namespace pileup::import
