#pragma once

#include <memory>

#include "draw/draw_list.h"
#include "pileup/sdk/scene.h"
#include "render/quality.h"

namespace pileup::viewer {

struct PixelSize {
  int width = 0, height = 0;
  bool operator==(const PixelSize&) const = default;
};

/// Draws to the window of the current OpenGL context.
class Renderer {
 public:
  /// Throws std::runtime_error if the driver refuses a shader.
  explicit Renderer(const RenderOptions& options);
  ~Renderer();

  /// Takes the level from `scene`, and all else from `list`. With a `resolution` under 1 it draws
  /// fewer pixels and stretches them. Returns the number of draw calls.
  int draw(const Scene& scene, const DrawList& list, PixelSize window, float resolution);

  const RenderOptions& options() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Fills the window with one dark colour, for when there is no world to draw.
void clear_picture();

/// What has been drawn for the window and not yet shown.
Texture read_picture(PixelSize window);

/// The first line of every shader. Each platform defines it, with its window.
const char* glsl_version();

}  // namespace pileup::viewer
