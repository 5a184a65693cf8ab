#include <draco/compression/decode.h>

#include <cstring>

#include "mesh/gltf_data.h"

namespace pileup::import {
namespace {

Accessor draco_array(const draco::Mesh& mesh, const JsonView& id, std::size_t width) {
  if (!id) return {};
  const draco::PointAttribute* attribute =
      mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(id.whole()));
  if (attribute == nullptr || attribute->num_components() < width)
    id.fail("the Draco data has no such attribute");
  // Whole-number colours and uvs are shares of their range, whether or not Draco says so.
  const bool shares =
      !attribute->normalized() && attribute->attribute_type() != draco::GeometryAttribute::POSITION;
  const draco::DataType type = attribute->data_type();
  const float scale = !shares                    ? 1
                      : type == draco::DT_UINT8  ? 1 / 255.0F
                      : type == draco::DT_UINT16 ? 1 / 65535.0F
                                                 : 1;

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

PrimitiveArrays decode_draco(std::string_view bytes, const JsonView& attributes,
                             const std::string& uv_set) {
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

  PrimitiveArrays arrays{{std::size_t{3} * mesh.num_faces(), 1, Accessor::Component::kUint32},
                         draco_array(mesh, attributes["POSITION"], 3),
                         draco_array(mesh, attributes[uv_set], 2),
                         draco_array(mesh, attributes["COLOR_0"], 3)};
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
