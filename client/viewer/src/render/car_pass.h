#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "draw/draw_list.h"
#include "render/gl.h"

namespace pileup::viewer {

/// Cars, their loose parts, and props that have models. Each draw function returns the number of
/// draw calls that it made, and leaves back faces culled.
class CarPass {
 public:
  explicit CarPass(const std::string& defines);
  void upload(const DrawList& list);
  /// `images` are the level's textures.
  int draw(std::span<const gl::Image> images) const { return draw_with(program_, true, images); }
  int draw_depth(bool distant_too) const { return draw_with(depth_program_, distant_too, {}); }

 private:
  struct GpuArt {
    std::shared_ptr<const CarArt> art;
    /// One for each batch, made when the variant is first drawn.
    std::array<std::vector<gl::InstancedModel>, kCarVariants> variants;
  };
  static void upload(const CarGroup& group, GpuArt& uploaded);
  int draw_with(const gl::Program& program, bool distant_too,
                std::span<const gl::Image> images) const;

  gl::Program program_, depth_program_;
  gl::Image wrecks_;
  std::vector<GpuArt> cars_, models_;
};

}  // namespace pileup::viewer
