#include "render/car_pass.h"

#include <algorithm>
#include <cstddef>

namespace pileup::viewer {
namespace {

gl::InstancedModel uploaded_batch(const CarBatch& batch) {
  gl::InstancedModel model;
  model.set_triangles(batch.corners);
  gl::describe(model.vertices, sizeof(CarVertex), 0,
               {{offsetof(CarVertex, place), 4},
                {offsetof(CarVertex, normal), 4},
                {offsetof(CarVertex, colour), 4, GL_UNSIGNED_BYTE},
                {offsetof(CarVertex, uv), 2}});
  // OpenGL promises only 16 attributes, so the eight points go as six of four numbers.
  std::vector<gl::Attribute> attributes;
  for (std::size_t at = 0; at < offsetof(CarInstance, colour); at += 4 * sizeof(float))
    attributes.push_back({at, 4});
  attributes.push_back({offsetof(CarInstance, colour), 4, GL_UNSIGNED_BYTE});
  gl::describe(model.instances, sizeof(CarInstance), 4, attributes, true);
  return model;
}

void fill_wrecks(const gl::Image& image, std::span<const Wreck> wrecks) {
  glActiveTexture(GL_TEXTURE0 + gl::kWreckUnit);
  glBindTexture(GL_TEXTURE_2D, image);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, kCrushPlaces, static_cast<GLsizei>(wrecks.size()), 0,
               GL_RGBA, GL_FLOAT, wrecks.data());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glActiveTexture(GL_TEXTURE0 + gl::kImageUnit);
}

}  // namespace

CarPass::CarPass(const std::string& defines)
    : program_(gl::build_program("car", defines)),
      depth_program_(gl::build_program("car", defines, true)) {
  fill_wrecks(wrecks_, std::array<Wreck, 1>{});
}

void CarPass::upload(const DrawList& list) {
  if (!list.wrecks.empty()) fill_wrecks(wrecks_, list.wrecks);
  cars_.resize(list.cars.size());
  models_.resize(list.models.size());
  for (std::size_t i = 0; i < cars_.size(); ++i) upload(list.cars[i], cars_[i]);
  for (std::size_t i = 0; i < models_.size(); ++i) upload(list.models[i], models_[i]);
}

void CarPass::upload(const CarGroup& group, GpuArt& uploaded) {
  if (uploaded.art != group.art) uploaded = {group.art};
  for (int variant = 0; variant < kCarVariants; ++variant) {
    std::vector<gl::InstancedModel>& batches = uploaded.variants[variant];
    if (batches.empty() && !group.instances[variant].empty())
      std::ranges::transform(group.art->variants[variant], std::back_inserter(batches),
                             uploaded_batch);
    for (gl::InstancedModel& batch : batches) batch.set_instances(group.instances[variant]);
  }
}

int CarPass::draw_with(const gl::Program& program, bool distant_too,
                       std::span<const gl::Image> images) const {
  int calls = 0;
  glUseProgram(program);
  const GLint hubs = glGetUniformLocation(program, "hubs"),
              size = glGetUniformLocation(program, "size"),
              textured = glGetUniformLocation(program, "textured");
  const auto draw_all = [&](const GpuArt& group) {
    if (!group.art) return;
    glUniform3fv(hubs, 4, &group.art->shape.hubs[0].x);
    gl::set_uniform(size, group.art->shape.size);
    for (int variant = 0; variant < kCarVariants; ++variant) {
      const std::vector<gl::InstancedModel>& batches = group.variants[variant];
      if (batches.empty() || batches[0].instance_count == 0 ||
          (variant == kCarDetails - 1 && !distant_too))
        continue;
      group.art->built_in&& variant < kCarDetails ? glEnable(GL_CULL_FACE)
                                                  : glDisable(GL_CULL_FACE);
      for (std::size_t i = 0; i < batches.size(); ++i) {
        const auto texture = static_cast<std::size_t>(group.art->variants[variant][i].texture);
        if (texture < images.size()) glBindTexture(GL_TEXTURE_2D, images[texture]);
        glUniform1i(textured, texture < images.size() ? 1 : 0);
        calls += batches[i].draw();
      }
    }
  };
  std::ranges::for_each(cars_, draw_all);
  std::ranges::for_each(models_, draw_all);
  glEnable(GL_CULL_FACE);
  return calls;
}

}  // namespace pileup::viewer
