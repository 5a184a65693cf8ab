// Drives one engine through one scene and prints one JSON line.
//
// A World is built from a Scene and offers:
//   drive(car, throttle, steer)  steer in [-1, 1], positive turns toward local +X
//   push(body, force)            for the coming tick
//   step(substeps)               advances by kDt
//   pose(body), velocity(body)
// It may also take the Options, and offer more_fields() to add to the line,
// share_cars(work) to call work(first, end) on its threads, and heading(car) if it
// keeps a car's axes rather than a quaternion.
#pragma once

#include <sys/resource.h>
#include <time.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "scenes.h"

namespace bench {

constexpr int kLargestCount = 1000000;

struct Options {
  std::string scene;
  int count = 0, ticks = 0, substeps = 1, threads = 1;
  std::string simd = "best";
  std::string mesh;  // the file of the scene of that name
};

// One thread is charged its CPU time; several are charged the time that passes.
inline double clock_ms(const Options& options) {
  timespec t;
  clock_gettime(options.threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec * 1e-6;
}

struct Series {
  double sum = 0, worst = 0;
  long samples = 0;
  void add(double value) {
    sum += value;
    if (!(value <= worst)) worst = value;  // written so that a NaN shows
    ++samples;
  }
  double mean() const { return samples ? sum / samples : 0; }
};

struct Heading {
  V3 position, x, z;  // and the car's own axes
};

template <class World>
Heading heading_of(const World& world, int car) {
  if constexpr (requires { world.heading(car); }) return world.heading(car);
  const Pose p = world.pose(car);
  return {p.position, rotate(p.rotation, {1, 0, 0}), rotate(p.rotation, {0, 0, 1})};
}

template <class World>
void apply_inputs(World& world, const Scene& scene, float time, int first, int end) {
  for (int i = first; i < end; ++i) {
    float steer = 0.3f * std::sin(0.5f * time + i);
    if (scene.kind == Kind::Derby) {
      const auto [position, x, z] = heading_of(world, i);
      const float bearing = std::atan2(-dot(position, x), -dot(position, z));
      steer = std::clamp(bearing / car::kFullLock, -1.0f, 1.0f);
    }
    if (scene.has_wheels()) {
      world.drive(i, car::kThrottle, steer);
    } else {  // enough to beat sliding friction by 2 m/s^2
      const float force = car::kMass * (scene.friction * kGravity + 2);
      world.push(i, V3{std::sin(steer), 0, std::cos(steer)} * force);
    }
  }
}

template <class World>
void apply_inputs(World& world, const Scene& scene, float time) {
  const auto some = [&](int first, int end) { apply_inputs(world, scene, time, first, end); };
  if constexpr (requires { world.share_cars(some); }) {
    if (scene.has_wheels()) return world.share_cars(some);
  }
  some(0, scene.cars);
}

template <class World>
float joint_gap(const World& world, const Joint& joint) {
  const Pose a = world.pose(joint.a), b = world.pose(joint.b);
  return length((a.position - b.position) + rotate(a.rotation, joint.anchor_a) -
                rotate(b.rotation, joint.anchor_b));
}

template <class World>
uint64_t hash_poses(const World& world, int bodies) {  // FNV-1a
  uint64_t hash = 0xcbf29ce484222325;
  for (int i = 0; i < bodies; ++i) {
    const Pose pose = world.pose(i);
    unsigned char bytes[sizeof pose];
    std::memcpy(bytes, &pose, sizeof pose);
    for (unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  }
  return hash;
}

template <class World>
World make_world(const Scene& scene, const Options& options) {
  if constexpr (std::is_constructible_v<World, Scene, Options>) {
    return World(scene, options);
  } else {
    if (options.threads != 1 || options.simd != "best")
      throw std::invalid_argument("this engine takes neither --threads nor --simd");
    return World(scene);
  }
}

template <class World>
void measure(const char* engine, const Options& options) {
  const int count = options.count, ticks = options.ticks, substeps = options.substeps;
  const char* name = options.scene.c_str();
  const Scene scene =
      options.scene == "mesh" ? make_mesh_scene(options.mesh, count) : make_scene(name, count);
  const int bodies = int(scene.bodies.size());
  World world = make_world<World>(scene, options);

  std::vector<double> ms(ticks);
  Series speed, gap;
  for (int tick = 0; tick < ticks; ++tick) {
    const double start = clock_ms(options);
    apply_inputs(world, scene, tick * kDt);
    world.step(substeps);
    ms[tick] = clock_ms(options) - start;
    if (tick % 10 == 9)
      for (int i = 0; i < scene.cars; ++i) speed.add(length(world.velocity(i)));
    for (const Joint& joint : scene.joints) gap.add(joint_gap(world, joint));
  }

  const double mean = std::accumulate(ms.begin(), ms.end(), 0.0) / ticks;
  std::sort(ms.begin(), ms.end());
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf(R"({"engine":"%s","scene":"%s","count":%d,"ticks":%d,"substeps":%d,)"
              R"("ms_mean":%.3f,"ms_p99":%.3f,"peak_rss_mb":%.1f)",
              engine, name, count, ticks, substeps, mean, ms[size_t(0.99 * (ticks - 1))],
              usage.ru_maxrss / 1024.0);
  if (scene.cars) {
    int upright = 0, lost = 0;
    for (int i = 0; i < scene.cars; ++i) {
      const Pose p = world.pose(i);
      upright += rotate(p.rotation, {0, 1, 0}).y > 0.7f;
      lost += p.position.y < scene.lowest;
    }
    std::printf(R"(,"us_per_car_tick":%.3f,"mean_speed":%.2f,"upright":%.3f,"below_ground":%d)",
                1e3 * mean / scene.cars, speed.mean(), double(upright) / scene.cars, lost);
  }
  if (!scene.joints.empty())
    std::printf(R"(,"gap_worst_mm":%.2f,"gap_mean_mm":%.3f)", 1e3 * gap.worst, 1e3 * gap.mean());
  if (scene.kind == Kind::Pyramid) {
    const V3 d = world.pose(bodies - 1).position - scene.bodies.back().pose.position;
    std::printf(R"(,"top_drift_mm":%.2f,"top_sideways_mm":%.2f)", 1e3 * length(d),
                1e3 * std::hypot(d.x, d.z));
  }
  if constexpr (requires { world.more_fields(); }) std::fputs(world.more_fields().c_str(), stdout);
  std::printf(",\"hash\":\"%016llx\"}\n", (unsigned long long)hash_poses(world, bodies));
}

inline int parse_count(const std::string& word) {
  int value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || value < 1 ||
      value > kLargestCount)
    throw std::invalid_argument("'" + word + "' is not a whole number from 1 to " +
                                std::to_string(kLargestCount));
  return value;
}

inline Options parse_options(const std::vector<std::string>& words) {
  Options options;
  std::vector<std::string> plain;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (words[i] == "--threads" && has_value) {
      options.threads = parse_count(words[++i]);
    } else if (words[i] == "--simd" && has_value) {
      options.simd = words[++i];
    } else if (words[i] == "--mesh" && has_value) {
      options.mesh = words[++i];
    } else if (words[i] != "--json") {  // The result is JSON anyway.
      plain.push_back(words[i]);
    }
  }
  if (plain.size() != 3 && plain.size() != 4)
    throw std::invalid_argument("wrong number of arguments");
  options.scene = plain[0];
  if ((options.scene == "mesh") == options.mesh.empty())
    throw std::invalid_argument("the scene 'mesh' needs --mesh FILE, and no other takes it");
  options.count = parse_count(plain[1]);
  options.ticks = parse_count(plain[2]);
  if (plain.size() == 4) options.substeps = parse_count(plain[3]);
  return options;
}

template <class World>
int run(const char* engine, int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto asks_for = [&](const char* flag) {
    return std::find(words.begin(), words.end(), flag) != words.end();
  };
  const auto print_usage = [&](std::FILE* to) {
    std::fprintf(
        to,
        "usage: %s cruise|mesh|boxes|derby|ragdolls|pyramid|heap|chains|chains100 COUNT TICKS"
        " [SUBSTEPS] [--threads N] [--simd NAME] [--mesh FILE]\n",
        argv[0]);
  };
  try {
    if (asks_for("--help") || asks_for("-h")) {
      print_usage(stdout);
    } else if (asks_for("--version")) {
      std::printf("%s-bench %s\n", engine, BENCH_VERSION);
    } else {
      measure<World>(engine, parse_options(words));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    print_usage(stderr);
    return 2;
  }
}

}  // namespace bench
