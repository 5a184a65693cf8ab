// Owners of OpenGL objects. Each needs the context for all of its life.
#pragma once

#include <epoxy/gl.h>

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "pileup/physics/level.h"

namespace pileup::viewer::gl {

enum class ObjectType { kBuffer, kVertexArray, kTexture, kFramebuffer, kRenderbuffer, kProgram };

GLuint create(ObjectType type);
void destroy(ObjectType type, GLuint id);

template <ObjectType kType>
class Object {
 public:
  Object() : id_(create(kType)) {}
  ~Object() { destroy(kType, id_); }
  Object(Object&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  operator GLuint() const { return id_; }

 private:
  GLuint id_;
};

using GpuBuffer = Object<ObjectType::kBuffer>;
using VertexArray = Object<ObjectType::kVertexArray>;
using Image = Object<ObjectType::kTexture>;
using Framebuffer = Object<ObjectType::kFramebuffer>;
using Renderbuffer = Object<ObjectType::kRenderbuffer>;
using Program = Object<ObjectType::kProgram>;

/// The texture units and the uniform block that the shaders use.
inline constexpr int kImageUnit = 0, kNoiseUnit = 1, kShadowUnit = 2, kWreckUnit = 3,
                     kFrameBlock = 0;

/// Builds shaders/NAME.glsl after `defines` and common.glsl. With `depth_only` it paints nothing.
/// Throws std::runtime_error with the driver's complaint.
Program build_program(std::string_view name, std::string_view defines, bool depth_only = false);

/// Repeating and mipmapped. `smooth` spends more on each sample.
Image upload_image(const Texture& texture, int unit, bool smooth);

void set_uniform(GLint location, Vec3 value);

template <class T>
void fill(const GpuBuffer& buffer, const std::vector<T>& items, GLenum usage,
          GLenum target = GL_ARRAY_BUFFER) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(items.size() * sizeof(T)), items.data(), usage);
}

struct Attribute {
  std::size_t offset = 0;
  int count = 0;
  GLenum type = GL_FLOAT;  ///< Or GL_UNSIGNED_BYTE, which reads as 0 to 1.
};

/// Has the bound vertex array read `buffer` at the locations from `first`.
void describe(const GpuBuffer& buffer, std::size_t stride, GLuint first,
              const std::vector<Attribute>& attributes, bool per_instance = false);

/// A list of triangles that is drawn many times over in one call.
struct InstancedModel {
  VertexArray array;
  GpuBuffer vertices, indices, instances;
  GLsizei index_count = 0, instance_count = 0;

  /// Leaves `array` bound. Equal corners are stored, and so shaded, once.
  template <class Vertex>
  void set_triangles(const std::vector<Vertex>& corners) {
    set_triangles({reinterpret_cast<const char*>(corners.data()), corners.size() * sizeof(Vertex)},
                  sizeof(Vertex));
  }
  void set_triangles(std::string_view corners, std::size_t stride);

  template <class Instance>
  void set_instances(const std::vector<Instance>& list) {
    instance_count = static_cast<GLsizei>(list.size());
    if (!list.empty()) fill(instances, list, GL_STREAM_DRAW);
  }

  /// The number of draw calls made: 0 or 1.
  int draw() const;
};

}  // namespace pileup::viewer::gl
