#include "render/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

namespace pileup::viewer {

GroundPass::GroundPass(std::string defines)
    : defines_(std::move(defines)), depth_shader_{gl::build_program("ground", defines_, true)} {
  depth_shader_.origin = glGetUniformLocation(depth_shader_.program, "origin");
  glBindVertexArray(array_);
  gl::describe(vertices_, sizeof(GroundVertex), 0,
               {{offsetof(GroundVertex, position), 3},
                {offsetof(GroundVertex, uv), 2},
                {offsetof(GroundVertex, colour), 4, GL_UNSIGNED_BYTE}});
}

void GroundPass::load(GroundBatches model, const std::vector<Texture>& textures,
                      bool smooth_textures) {
  glBindVertexArray(array_);
  gl::fill(vertices_, model.vertices, GL_STATIC_DRAW);
  gl::fill(indices_, model.indices, GL_STATIC_DRAW, GL_ELEMENT_ARRAY_BUFFER);
  images_.clear();
  for (const Texture& texture : textures) {
    images_.push_back(gl::upload_image(texture, gl::kImageUnit, smooth_textures));
  }
  batches_ = std::move(model.batches);
  floor_ = kWorldLimit;
  for (const GroundBatch& batch : batches_) {
    shader_for(batch.paint);  // Now, so that driving never waits for it.
    if (batch.paint != GroundPaint::kWater)
      floor_ = std::min(floor_, batch.centre.y - batch.reach.y);
  }
}

GroundPass::Shader& GroundPass::shader_for(GroundPaint paint) {
  static constexpr std::array<std::string_view, kGroundPaints> kMacros{
      "PLAIN", "ROAD",     "GRASS",    "ICE",   "KERB", "WALL",
      "DIRT",  "CONCRETE", "TEXTURED", "WATER", "PLAIN"};
  const auto index = static_cast<std::size_t>(paint);
  if (!shaders_[index]) {
    gl::Program program =
        gl::build_program("ground", fmt::format("{}\n#define {}", defines_, kMacros[index]));
    const GLint origin = glGetUniformLocation(program, "origin");
    shaders_[index] = Shader{std::move(program), origin};
  }
  return *shaders_[index];
}

void GroundPass::draw_batch(const GroundBatch& batch, const Shader& shader, Position eye) {
  gl::set_uniform(shader.origin, batch.centre - eye);
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(batch.index_count), GL_UNSIGNED_INT,
                 reinterpret_cast<void*>(batch.first_index * sizeof(std::uint32_t)));
}

int GroundPass::draw(const CameraView& view) {
  int calls = 0;
  std::optional<GroundPaint> paint;
  glBindVertexArray(array_);
  glEnable(GL_POLYGON_OFFSET_FILL);
  for (const GroundBatch& batch : batches_) {
    if (!view.sees(batch.centre - view.eye, length(batch.reach))) continue;
    const Shader& shader = shader_for(batch.paint);
    if (batch.paint != paint) {
      paint = batch.paint;
      glUseProgram(shader.program);
      const float push = paint == GroundPaint::kDecal ? -1.0F : 0.0F;
      glPolygonOffset(push, 2 * push);
    }
    if (batch.texture >= 0) glBindTexture(GL_TEXTURE_2D, images_[batch.texture]);
    draw_batch(batch, shader, view.eye);
    ++calls;
  }
  glDisable(GL_POLYGON_OFFSET_FILL);
  return calls;
}

int GroundPass::draw_depth(Position eye, bool with_roads, const Culler& matters) {
  int calls = 0;
  glBindVertexArray(array_);
  glUseProgram(depth_shader_.program);
  for (const GroundBatch& batch : batches_) {
    // Low ground shades nothing, and grass is rarely over anything.
    const bool shades = batch.centre.y + batch.reach.y > floor_ + 0.6 &&
                        batch.paint != GroundPaint::kGrass && batch.paint != GroundPaint::kDecal &&
                        (with_roads || batch.paint != GroundPaint::kRoad);
    if (!shades || !matters(batch.centre - eye, length(batch.reach))) continue;
    draw_batch(batch, depth_shader_, eye);
    ++calls;
  }
  return calls;
}

PropPass::PropPass(const std::string& defines)
    : program_(gl::build_program("prop", defines)),
      depth_program_(gl::build_program("prop", defines, true)) {}

void PropPass::upload(const std::vector<ShapeGroup>& groups) {
  models_.resize(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    gl::InstancedModel& model = models_[i].model;
    model.set_instances(groups[i].instances);
    if (models_[i].source == groups[i].triangles) continue;
    models_[i].source = groups[i].triangles;
    model.set_triangles(*groups[i].triangles);
    gl::describe(model.vertices, sizeof(ShapeVertex), 0,
                 {{offsetof(ShapeVertex, position), 3}, {offsetof(ShapeVertex, normal), 3}});
    gl::describe(model.instances, sizeof(ShapeInstance), 2,
                 {{offsetof(ShapeInstance, centre), 3},
                  {offsetof(ShapeInstance, rotation), 4},
                  {offsetof(ShapeInstance, scale), 3},
                  {offsetof(ShapeInstance, colour), 4, GL_UNSIGNED_BYTE}},
                 true);
  }
}

int PropPass::draw_with(const gl::Program& program) const {
  int calls = 0;
  glUseProgram(program);
  const GLint which = glGetUniformLocation(program, "model");
  for (std::size_t i = 0; i < models_.size(); ++i) {
    if (models_[i].model.instance_count == 0) continue;
    glUniform1i(which, static_cast<GLint>(i));
    calls += models_[i].model.draw();
  }
  return calls;
}

FinishPass::FinishPass(const std::string& defines)
    : sky_(gl::build_program("sky", defines)), overlay_(gl::build_program("overlay", defines)) {
  glBindVertexArray(array_);
  gl::describe(vertices_, sizeof(OverlayVertex), 0,
               {{offsetof(OverlayVertex, position), 3},
                {offsetof(OverlayVertex, fade), 2},
                {offsetof(OverlayVertex, ink), 4, GL_UNSIGNED_BYTE}});
}

int FinishPass::draw(const CameraView& view, const Overlay& overlay) {
  glDepthMask(GL_FALSE);
  glUseProgram(sky_);
  gl::set_uniform(glGetUniformLocation(sky_, "forward"), view.forward);
  gl::set_uniform(glGetUniformLocation(sky_, "right"), view.right() * view.half_width());
  gl::set_uniform(glGetUniformLocation(sky_, "up"), view.up * view.half_height);
  glBindVertexArray(no_attributes_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  int calls = 1;

  const auto draw_all = [&](const std::vector<OverlayVertex>& vertices, GLenum primitive) {
    if (vertices.empty()) return;
    gl::fill(vertices_, vertices, GL_STREAM_DRAW);
    glDrawArrays(primitive, 0, static_cast<GLsizei>(vertices.size()));
    ++calls;
  };
  glUseProgram(overlay_);
  glBindVertexArray(array_);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(-1.5F, -4);
  draw_all(overlay.triangles, GL_TRIANGLES);
  glDisable(GL_POLYGON_OFFSET_FILL);
  draw_all(overlay.lines, GL_LINES);
  glDisable(GL_DEPTH_TEST);
  draw_all(overlay.xray_lines, GL_LINES);
  glDisable(GL_BLEND);
  glDepthMask(GL_TRUE);
  return calls;
}

}  // namespace pileup::viewer
