#include "render/gl.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "render/renderer.h"

namespace pileup::viewer::gl {
namespace {

std::string_view shader_text(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kShaders{
#include "shaders.inc"
  };
  return kShaders.at(name);
}

void attach(const Program& program, GLenum builder, const std::string& text) {
  const GLuint shader = glCreateShader(builder);
  const char* source = text.c_str();
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  std::array<char, 512> complaint{};
  if (!compiled) glGetShaderInfoLog(shader, complaint.size(), nullptr, complaint.data());
  glDeleteShader(shader);  // It lasts while it is attached, but WebGL forgets its name.
  if (compiled) return;
  throw std::runtime_error(fmt::format("the OpenGL driver refused a shader: {}", complaint.data()));
}

}  // namespace

GLuint create(ObjectType type) {
  GLuint id = 0;
  switch (type) {
    case ObjectType::kBuffer: glGenBuffers(1, &id); break;
    case ObjectType::kVertexArray: glGenVertexArrays(1, &id); break;
    case ObjectType::kTexture: glGenTextures(1, &id); break;
    case ObjectType::kFramebuffer: glGenFramebuffers(1, &id); break;
    case ObjectType::kRenderbuffer: glGenRenderbuffers(1, &id); break;
    case ObjectType::kProgram: id = glCreateProgram(); break;
  }
  return id;
}

void destroy(ObjectType type, GLuint id) {
  switch (type) {
    case ObjectType::kBuffer: glDeleteBuffers(1, &id); break;
    case ObjectType::kVertexArray: glDeleteVertexArrays(1, &id); break;
    case ObjectType::kTexture: glDeleteTextures(1, &id); break;
    case ObjectType::kFramebuffer: glDeleteFramebuffers(1, &id); break;
    case ObjectType::kRenderbuffer: glDeleteRenderbuffers(1, &id); break;
    case ObjectType::kProgram: glDeleteProgram(id); break;
  }
}

Program build_program(std::string_view name, std::string_view defines, bool depth_only) {
  const auto text = [&](std::string_view builder, std::string_view body) {
    return fmt::format("{}\n#define {}\n{}\n{}\n#line 1\n{}", glsl_version(), builder, defines,
                       shader_text("common"), body);
  };
  Program program;
  attach(program, GL_VERTEX_SHADER, text("VERTEX", shader_text(name)));
  attach(program, GL_FRAGMENT_SHADER,
         depth_only ? text("DEPTH", "void main() {}") : text("FRAGMENT", shader_text(name)));
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (!linked) {
    std::array<char, 512> complaint{};
    glGetProgramInfoLog(program, complaint.size(), nullptr, complaint.data());
    throw std::runtime_error(
        fmt::format("the OpenGL driver refused the {} shader: {}", name, complaint.data()));
  }
  glUseProgram(program);
  glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Frame"), kFrameBlock);
  glUniform1i(glGetUniformLocation(program, "image"), kImageUnit);
  glUniform1i(glGetUniformLocation(program, "noise"), kNoiseUnit);
  glUniform1i(glGetUniformLocation(program, "shadow_map"), kShadowUnit);
  glUniform1i(glGetUniformLocation(program, "wrecks"), kWreckUnit);
  return program;
}

Image upload_image(const Texture& texture, int unit, bool smooth) {
  Image image;
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, image);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(texture.width),
               static_cast<GLsizei>(texture.height), 0, GL_RGBA, GL_UNSIGNED_BYTE,
               texture.rgba.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                  smooth ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
  if (smooth && epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic")) {
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
  }
  glActiveTexture(GL_TEXTURE0 + kImageUnit);
  return image;
}

void set_uniform(GLint location, Vec3 value) { glUniform3f(location, value.x, value.y, value.z); }

void describe(const GpuBuffer& buffer, std::size_t stride, GLuint first,
              const std::vector<Attribute>& attributes, bool per_instance) {
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  for (const Attribute& attribute : attributes) {
    glEnableVertexAttribArray(first);
    glVertexAttribPointer(first, attribute.count, attribute.type, attribute.type != GL_FLOAT,
                          static_cast<GLsizei>(stride), reinterpret_cast<void*>(attribute.offset));
    glVertexAttribDivisor(first++, per_instance ? 1 : 0);
  }
}

void InstancedModel::set_triangles(std::string_view corners, std::size_t stride) {
  std::unordered_map<std::string_view, GLuint> index_of;
  std::vector<char> distinct;
  std::vector<GLuint> order;
  for (std::size_t at = 0; at < corners.size(); at += stride) {
    const std::string_view corner = corners.substr(at, stride);
    const auto [entry, added] = index_of.emplace(corner, static_cast<GLuint>(index_of.size()));
    if (added) distinct.insert(distinct.end(), corner.begin(), corner.end());
    order.push_back(entry->second);
  }
  glBindVertexArray(array);
  fill(vertices, distinct, GL_STATIC_DRAW);
  fill(indices, order, GL_STATIC_DRAW, GL_ELEMENT_ARRAY_BUFFER);
  index_count = static_cast<GLsizei>(order.size());
}

int InstancedModel::draw() const {
  if (instance_count == 0) return 0;
  glBindVertexArray(array);
  glDrawElementsInstanced(GL_TRIANGLES, index_count, GL_UNSIGNED_INT, nullptr, instance_count);
  return 1;
}

}  // namespace pileup::viewer::gl
