// The shared scenes on Pileup, through the same World that the server steps.
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "harness.h"
#include "pileup_props.h"

namespace bench {
namespace {

V3 from_pileup(pileup::Vec3 v) { return {v.x, v.y, v.z}; }

Pose from_pileup(const pileup::Pose& pose) {
  const pileup::Quat q = pose.rotation;
  return {from_pileup(pose.position - pileup::Position{}), {{q.x, q.y, q.z}, q.w}};
}

std::shared_ptr<const pileup::Ground> make_ground(const Scene& scene) {
  pileup::Mesh mesh;
  for (const V3 v : scene.ground_vertices) mesh.vertices.push_back({v.x, v.y, v.z});
  for (const auto& [a, b, c] : scene.ground_triangles)
    mesh.triangles.push_back({{std::uint32_t(a), std::uint32_t(b), std::uint32_t(c)}});
  return std::make_shared<pileup::Ground>(mesh);
}

/// Without the pages of the program's own code.
double resident_bytes() {
  malloc_trim(0);
  double size = 0, pages = 0, file_pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages >> file_pages;
  return (pages - file_pages) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

class PileupWorld {
 public:
  PileupWorld(const Scene& scene, const Options& options)
      : ground_(make_ground(scene)),
        resident_before_(resident_bytes()),
        world_(ground_, {.tick_rate = 60 * std::min(options.substeps, 1000),
                         .threads = options.threads,
                         .simd = options.simd,
                         // A driven car never sleeps, so only the parts that it sheds can.
                         .sleep = scene.has_wheels(),
                         .loose_parts = 128}),
        fleet_(world_.cars()) {
    for (int i = 0; scene.has_wheels() && i < scene.cars; ++i) {
      const Pose& pose = scene.bodies[i].pose;
      const V3 at = pose.position;
      const float heading = pileup::heading_of(to_pileup(rotate(pose.rotation, {0, 0, 1})));
      cars_.push_back(fleet_.add({.spawn = {{at.x, at.y - car::kStartHeight, at.z}, heading}}));
    }
    props_ = add_props(world_, scene, cars_.size());
  }

  void drive(int i, float throttle, float steer) {
    fleet_.set_controls(cars_[i], {throttle, -steer});
  }
  /// The server's autopilots drive on the pool too.
  template <class Work>
  void share_cars(const Work& work) {
    world_.workers().for_each(cars_.size(), 2048, [&](std::size_t begin, std::size_t end, int) {
      work(static_cast<int>(begin), static_cast<int>(end));
    });
  }
  void push(int i, V3 force) { world_.props().apply_impulse(props_[i], to_pileup(force * kDt)); }
  void step(int substeps) {
    for (int i = 0; i < substeps; ++i) world_.step();
    contacts_.add(static_cast<double>(fleet_.touching_pairs()));
  }
  Pose pose(int i) const {
    if (props_[i]) return from_pileup(world_.props().pose(props_[i]));
    const pileup::CarMotion car = fleet_.motion(cars_[i]);
    return from_pileup({car.position, pileup::rotation_facing(car.forward, car.up)});
  }
  Heading heading(int i) const {
    const pileup::CarMotion car = fleet_.motion(cars_[i]);
    return {from_pileup(car.position - pileup::Position{}), from_pileup(cross(car.up, car.forward)),
            from_pileup(car.forward)};
  }
  V3 velocity(int i) const {
    return from_pileup(props_[i] ? world_.props().state(props_[i]).velocity
                                 : fleet_.motion(cars_[i]).velocity);
  }

  std::string more_fields() const {
    const std::string simd = fmt::format(R"(,"simd":"{}")", world_.simd());
    if (cars_.empty()) return simd;
    return simd +
           fmt::format(R"(,"contacts_per_tick":{:.1f},"bytes_per_car":{:.0f})", contacts_.mean(),
                       (resident_bytes() - resident_before_) / static_cast<double>(cars_.size()));
  }

 private:
  std::shared_ptr<const pileup::Ground> ground_;
  double resident_before_;
  pileup::World world_;
  pileup::Cars& fleet_;
  std::vector<pileup::CarId> cars_;
  std::vector<pileup::PropId> props_;
  Series contacts_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run<bench::PileupWorld>("pileup", argc, argv); }
