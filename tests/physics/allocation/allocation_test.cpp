// A program of its own, because it replaces the allocator.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "busy_world.h"
#include "grounds.h"
#include "pileup/physics/world.h"

namespace {

std::atomic<long> allocations{0};

void* counted(std::size_t size, std::size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

// Not inlined, or g++ takes the pairing of new and free for a mistake.
[[gnu::noinline]] void* operator new(std::size_t size) {
  return counted(size, alignof(std::max_align_t));
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return counted(size, alignof(std::max_align_t));
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  std::free(memory);
}

namespace pileup::proving {

TEST(Allocation, WarmStepOfCrashingCarsAllocatesNothing) {
  Mesh mesh = terrain_mesh(50, 4, rolling);
  add_fence(mesh, 90);
  for (const int threads : {1, 2}) {
    World world(ground_of(mesh), {.threads = threads});
    for (int row = 0; row < 24; ++row) {
      for (int column = 0; column < 24; ++column) {
        const double x = column * 7 - 80.5, z = row * 7 - 80.5;
        const CarId car =
            world.cars().add({.spawn = {{x, rolling(x, z), z}, static_cast<float>(row * column)}});
        world.cars().set_controls(car, {1, 0.1F});
      }
    }
    ASSERT_GT(allocations, 0);
    for (int tick = 0; tick < 120; ++tick) world.step();

    const long before = allocations;
    std::size_t hits = 0;
    for (int tick = 0; tick < 180; ++tick) {
      world.step();
      hits += world.contacts().size();
    }
    EXPECT_EQ(allocations - before, 0) << threads;
    EXPECT_GT(hits, 100U);
  }
}

TEST(Allocation, WarmStepOfPropsAllocatesNothing) {
  for (const int threads : {1, 2}) {
    World world = yard::busy_world({.threads = threads});
    world.add_trigger({.pose = {{0, 1, 20}}, .size = {80, 2, 2}});
    yard::run(world, 3);
    const long before = allocations;
    for (int tick = 0; tick < 180; ++tick) world.step();
    EXPECT_EQ(allocations - before, 0) << threads;
  }
}

TEST(Allocation, WarmStepOfOneLargeIslandAllocatesNothing) {
  World world = yard::world_on(yard::plane(), {.threads = 2, .sleep = false});
  yard::add_pyramid(world, 10);
  yard::run(world, 0.1);
  const long before = allocations;
  for (int tick = 0; tick < 20; ++tick) world.step();
  EXPECT_EQ(allocations - before, 0);
}

}  // namespace pileup::proving
