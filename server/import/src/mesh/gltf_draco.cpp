#include <draco/compression/decode.h>

#include <cstring>

#include "mesh/gltf_data.h"

namespace pileup::import {
namespace {

/// What takes the whole numbers of a type to shares of their range.
float share_of(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return 1 / 127.0F;
    case draco::DT_UINT8: return 1 / 255.0F;
    case draco::DT_INT16: return 1 / 32767.0F;
    case draco::DT_UINT16: return 1 / 65535.0F;
    default: return 1;
  }
}

/// Whether whole numbers are `normalised` is for the accessor to say: tools set Draco's own flag
/// either way.
Accessor draco_array(draco::Mesh& mesh, const JsonView& id, std::size_t width, bool normalised) {
  if (!id) return {};
  const int slot = mesh.GetAttributeIdByUniqueId(static_cast<std::uint32_t>(id.whole()));
  draco::PointAttribute* attribute = slot < 0 ? nullptr : mesh.attribute(slot);
  if (attribute == nullptr || attribute->num_components() < width)
    id.fail("the Draco data has no such attribute");
  attribute->set_normalized(false);
  const float scale = normalised ? share_of(attribute->data_type()) : 1;

  Accessor array{mesh.num_points(), width};
  char* const bytes = array.allocate();
  for (std::uint32_t i = 0; i < mesh.num_points(); ++i) {
    const draco::AttributeValueIndex index = attribute->mapped_index(draco::PointIndex(i));
    std::array<float, 3> value{};
    if (index.value() >= attribute->size() ||
        !attribute->ConvertValue(index, static_cast<std::int8_t>(width), value.data())) {
      id.fail("the Draco data is damaged");
    }
    for (float& part : value) part *= scale;
    std::memcpy(bytes + i * array.stride, value.data(), array.stride);
  }
  return array;
}

}  // namespace

PrimitiveArrays decode_draco(std::string_view bytes, const JsonView& primitive,
                             const std::string& uv_set, const GltfData& data) {
  const JsonView attributes = primitive["extensions"]["KHR_draco_mesh_compression"]["attributes"];
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  draco::Mesh mesh;
  try {
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok()) attributes.fail("the Draco data is damaged: " + status.error_msg_string());
  } catch (const std::length_error&) {
    attributes.fail("the Draco data is damaged");
  }
  if (mesh.num_faces() > kMaxTriangles || mesh.num_points() > kMaxVertices)
    attributes.fail(fmt::format("over the limit of {} triangles", kMaxTriangles));

  const auto array = [&](const std::string& name, std::size_t width) {
    const JsonView index = primitive["attributes"][name];
    const bool normalised =
        name == "COLOR_0" || (index && data.json()["accessors"][index]["normalized"].flag());
    return draco_array(mesh, attributes[name], width, normalised);
  };
  PrimitiveArrays arrays{{std::size_t{3} * mesh.num_faces(), 1, Accessor::Component::kUint32},
                         array("POSITION", 3)};
  data.try_looks("a texture's mapping", [&] { arrays.uvs = array(uv_set, 2); });
  data.try_looks("a set of vertex colours", [&] { arrays.colours = array("COLOR_0", 3); });
  char* indices = arrays.indices.allocate();
  for (std::uint32_t i = 0; i < mesh.num_faces(); ++i) {
    for (const draco::PointIndex& corner : mesh.face(draco::FaceIndex(i))) {
      const std::uint32_t index = corner.value();
      std::memcpy(indices, &index, sizeof index);
      indices += sizeof index;
    }
  }
  return arrays;
}

}  // namespace pileup::import
