#include <meshoptimizer.h>

#include "mesh/gltf_data.h"

namespace pileup::import {
namespace {

/// The library asserts what it expects of a stride, so each is checked first.
void undo_meshopt_filter(std::string& bytes, std::size_t count, std::size_t stride,
                         const JsonView& filter) {
  const std::string_view name = filter.text();
  if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (!name.empty() && name != "NONE") {
    filter.fail(fmt::format("{} is not supported for items of {} bytes", in_quotes(name), stride));
  }
}

}  // namespace

std::string decode_meshopt(std::string_view packed, const JsonView& extension, std::size_t room) {
  constexpr std::size_t kWidestItem = 256, kBestRatio = 1100;
  const std::size_t count = extension["count"].whole(), stride = extension["byteStride"].whole();
  const std::string_view mode = extension["mode"].text();
  const bool attributes = mode == "ATTRIBUTES", triangles = mode == "TRIANGLES";
  if (!attributes && !triangles && mode != "INDICES")
    extension["mode"].fail("not ATTRIBUTES, TRIANGLES or INDICES");
  if (attributes ? stride == 0 || stride % 4 != 0 || stride > kWidestItem
                 : (stride != 2 && stride != 4) || (triangles && count % 3 != 0)) {
    extension.fail("its byteStride or count does not suit its mode");
  }
  if (count * stride > room)
    extension.fail(fmt::format("meshopt data passes the limit of {} MiB", kMaxMeshoptBytes >> 20));
  if (count * stride > kBestRatio * packed.size()) extension.fail("the meshopt data is cut short");

  std::string bytes(count * stride, '\0');
  void* const out = bytes.data();
  const auto* const in = reinterpret_cast<const unsigned char*>(packed.data());
  const int status = attributes ? meshopt_decodeVertexBuffer(out, count, stride, in, packed.size())
                     : triangles
                         ? meshopt_decodeIndexBuffer(out, count, stride, in, packed.size())
                         : meshopt_decodeIndexSequence(out, count, stride, in, packed.size());
  if (status != 0) {
    extension.fail(
        "the meshopt data is damaged, or too new for the installed library; export it with "
        "EXT_meshopt_compression, or with none");
  }
  if (attributes) undo_meshopt_filter(bytes, count, stride, extension["filter"]);
  return bytes;
}

}  // namespace pileup::import
