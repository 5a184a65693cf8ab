#include "render/renderer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "art/level_model.h"
#include "art/noise.h"
#include "render/car_pass.h"
#include "render/passes.h"

namespace pileup::viewer {
namespace {

/// The block Frame of common.glsl.
struct FrameBlock {
  glm::mat4 view_projection{1};
  std::array<glm::mat4, 2> shadow_matrix{glm::mat4{1}, glm::mat4{1}};
  Vec3 eye;
  float time = 0;
  Vec3 sun;
  float fog_density = 0;
  std::array<float, 4> shadow_texel{};
};

/// The distance at which fog hides half of what is there.
constexpr float kFogHalfRange = 1300;
constexpr float kShadowDepth = 300;

Vec3 toward_sun() { return normalised(Vec3{-0.5F, 0.58F, -0.62F}); }

glm::mat4 looking(Vec3 from, Vec3 along, Vec3 up) {
  const auto vector = [](Vec3 v) { return glm::vec3(v.x, v.y, v.z); };
  return glm::lookAt(vector(from), vector(from + along), vector(up));
}

/// A square of the world, as the sun sees it.
struct Cascade {
  Vec3 centre;
  float reach = 0;

  Cascade(const CameraView& view, float radius, int texels) : reach(radius) {
    // A zoomed camera looks at what is far off.
    centre = view.forward * (radius * 0.7F * std::max(0.45F / view.half_height, 1.0F));
    // Whole texels in the world, or shadows' edges would crawl as the camera moves.
    const Position middle = view.eye + centre;
    const Vec3 right = normalised(cross({0, 1, 0}, toward_sun()));
    for (const Vec3 axis : {right, cross(toward_sun(), right)}) {
      const double along = middle.x * axis.x + middle.y * axis.y + middle.z * axis.z;
      centre -= axis * static_cast<float>(std::fmod(along, 2.0 * radius / texels));
    }
  }

  glm::mat4 matrix() const {
    return glm::ortho(-reach, reach, -reach, reach, -kShadowDepth, kShadowDepth) *
           looking(centre, -toward_sun(), {0, 1, 0});
  }

  bool touches(Vec3 offset, float radius) const {
    return length(cross(offset - centre, toward_sun())) < radius + reach * 1.42F;
  }
};

/// Somewhere to draw other than the window.
struct Canvas {
  gl::Framebuffer framebuffer;
  gl::Renderbuffer colour, depth;
  PixelSize size;

  void bind(PixelSize wanted, int samples) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (size == wanted) return;
    size = wanted;
    GLint most = 0;
    glGetIntegerv(GL_MAX_SAMPLES, &most);
    const auto attach = [&](GLuint buffer, GLenum format, GLenum point) {
      glBindRenderbuffer(GL_RENDERBUFFER, buffer);
      glRenderbufferStorageMultisample(GL_RENDERBUFFER, std::min(samples, most), format, size.width,
                                       size.height);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
    };
    attach(colour, GL_RGBA8, GL_COLOR_ATTACHMENT0);
    attach(depth, GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
  }

  /// Stretches the picture over the bound framebuffer.
  void copy_to(PixelSize target) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glBlitFramebuffer(0, 0, size.width, size.height, 0, 0, target.width, target.height,
                      GL_COLOR_BUFFER_BIT, size == target ? GL_NEAREST : GL_LINEAR);
  }
};

}  // namespace

struct Renderer::Parts {
  explicit Parts(const RenderOptions& wanted)
      : options(wanted),
        defines(fmt::format("#define CASCADES {}", wanted.cascades)),
        noise(gl::upload_image(noise_texture(), gl::kNoiseUnit, wanted.smooth_textures)) {
    glActiveTexture(GL_TEXTURE0 + gl::kShadowUnit);
    glBindTexture(GL_TEXTURE_2D, shadow_map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, options.shadow_size * options.cascades,
                 options.shadow_size, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glActiveTexture(GL_TEXTURE0 + gl::kImageUnit);
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, shadow_map, 0);
    const GLenum none = GL_NONE;
    glDrawBuffers(1, &none);
    glReadBuffer(GL_NONE);
  }

  void send_frame() const {
    glBindBufferBase(GL_UNIFORM_BUFFER, gl::kFrameBlock, frame_buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof frame, &frame, GL_STREAM_DRAW);
  }

  int draw_shadows(const CameraView& view) {
    const int size = options.shadow_size;
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1.5F, 600);
    int calls = 0;
    for (int i = 0; i < options.cascades; ++i) {
      const Cascade cascade(view, options.cascades == 1 ? 36.0F : i == 0 ? 22.0F : 150.0F, size);
      frame.view_projection = cascade.matrix();
      frame.shadow_matrix[i] =
          glm::scale(glm::translate(glm::mat4{1}, glm::vec3{0.5F}), glm::vec3{0.5F}) *
          frame.view_projection;
      frame.shadow_texel[i] = 2 * cascade.reach / static_cast<float>(size);
      send_frame();
      glViewport(i * size, 0, size, size);
      calls += ground.draw_depth(view.eye, options.cascades > 1, [&](Vec3 offset, float radius) {
        return cascade.touches(offset, radius);
      });
      calls += cars.draw_depth(i > 0);
      calls += props.draw_depth();
      glDisable(GL_CULL_FACE);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
    return calls;
  }

  int draw_world(const DrawList& list, PixelSize size) {
    const CameraView& view = list.view;
    frame.view_projection = glm::perspective(2 * std::atan(view.half_height), view.aspect,
                                             CameraView::kNear, CameraView::kFar) *
                            looking({}, view.forward, view.up);
    send_frame();
    glViewport(0, 0, size.width, size.height);
    glClear(GL_DEPTH_BUFFER_BIT);
    int calls = cars.draw(ground.images());
    calls += props.draw();
    glDisable(GL_CULL_FACE);
    calls += ground.draw(view);
    return calls + finish.draw(view, list.overlay);
  }

  RenderOptions options;
  std::string defines;
  gl::Image noise, shadow_map;
  gl::Framebuffer shadow_framebuffer;
  gl::GpuBuffer frame_buffer;
  FrameBlock frame;
  Canvas multisampled, plain;
  GroundPass ground{defines};
  CarPass cars{defines};
  PropPass props{defines};
  FinishPass finish{defines};
  std::shared_ptr<const Level> level;
};

Renderer::Renderer(const RenderOptions& options) : parts_(std::make_unique<Parts>(options)) {}

Renderer::~Renderer() = default;

const RenderOptions& Renderer::options() const { return parts_->options; }

int Renderer::draw(const Scene& scene, const DrawList& list, PixelSize window, float resolution) {
  Parts& parts = *parts_;
  if (scene.level != parts.level) {
    parts.level = scene.level;
    parts.ground.load(level_model(*scene.level, *scene.ground), scene.level->textures,
                      parts.options.smooth_textures);
  }
  parts.cars.upload(list);
  parts.props.upload(list.shapes);
  const auto wrapped = [](double value) { return static_cast<float>(std::fmod(value, 1024.0)); };
  parts.frame.eye = {wrapped(list.view.eye.x), wrapped(list.view.eye.y), wrapped(list.view.eye.z)};
  parts.frame.time = list.time;
  parts.frame.sun = toward_sun();
  parts.frame.fog_density = 1 / kFogHalfRange;

  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  int calls = parts.draw_shadows(list.view);

  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(side * resolution)); };
  const PixelSize size{scaled(window.width), scaled(window.height)};
  const bool multisample = parts.options.samples > 0;
  if (multisample) {
    parts.multisampled.bind(size, parts.options.samples);
  } else if (size != window) {
    parts.plain.bind(size, 0);
  } else {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }
  calls += parts.draw_world(list, size);
  // Samples can only be merged into a buffer of their own size and format.
  if (multisample) {
    parts.plain.bind(size, 0);
    parts.multisampled.copy_to(size);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  if (multisample || size != window) parts.plain.copy_to(window);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  return calls;
}

void clear_picture() {
  glClearColor(0.11F, 0.14F, 0.2F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

Texture read_picture(PixelSize window) {
  Texture picture{
      static_cast<std::uint32_t>(window.width), static_cast<std::uint32_t>(window.height), {}};
  const std::ptrdiff_t row = std::ptrdiff_t{window.width} * 4;
  std::vector<std::uint8_t> upside_down(row * window.height);
  glReadPixels(0, 0, window.width, window.height, GL_RGBA, GL_UNSIGNED_BYTE, upside_down.data());
  for (auto end = upside_down.end(); end != upside_down.begin(); end -= row) {
    picture.rgba.insert(picture.rgba.end(), end - row, end);
  }
  return picture;
}

}  // namespace pileup::viewer
