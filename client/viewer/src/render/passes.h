// The parts of a picture. Each draw function returns the number of draw calls that it made.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "art/ground_batches.h"
#include "draw/draw_list.h"
#include "render/gl.h"

namespace pileup::viewer {

/// Whether a ball, at an offset from the camera and of a radius, matters to a pass.
using Culler = std::function<bool(Vec3, float)>;

class GroundPass {
 public:
  explicit GroundPass(std::string defines);
  void load(GroundBatches model, const std::vector<Texture>& textures, bool smooth_textures);
  int draw(const CameraView& view);
  /// Roads cast a shadow, as a bridge should, only `with_roads`.
  int draw_depth(Position eye, bool with_roads, const Culler& matters);
  /// As Level::textures.
  const std::vector<gl::Image>& images() const { return images_; }

 private:
  struct Shader {
    gl::Program program;
    GLint origin = -1;
  };
  Shader& shader_for(GroundPaint paint);
  static void draw_batch(const GroundBatch& batch, const Shader& shader, Position eye);

  std::string defines_;
  std::array<std::optional<Shader>, kGroundPaints> shaders_;  ///< Built when first needed.
  Shader depth_shader_;
  gl::VertexArray array_;
  gl::GpuBuffer vertices_, indices_;
  std::vector<gl::Image> images_;
  std::vector<GroundBatch> batches_;
  double floor_ = 0;  ///< The height of the level's lowest ground.
};

class PropPass {
 public:
  explicit PropPass(const std::string& defines);
  void upload(const std::vector<ShapeGroup>& groups);
  int draw() const { return draw_with(program_); }
  int draw_depth() const { return draw_with(depth_program_); }

 private:
  struct Model {
    std::shared_ptr<const std::vector<ShapeVertex>> source;
    gl::InstancedModel model;
  };
  int draw_with(const gl::Program& program) const;

  gl::Program program_, depth_program_;
  std::vector<Model> models_;
};

/// What follows the solid world: the sky behind it, and the overlay on it.
class FinishPass {
 public:
  explicit FinishPass(const std::string& defines);
  int draw(const CameraView& view, const Overlay& overlay);

 private:
  gl::Program sky_, overlay_;
  gl::VertexArray no_attributes_, array_;
  gl::GpuBuffer vertices_;
};

}  // namespace pileup::viewer
