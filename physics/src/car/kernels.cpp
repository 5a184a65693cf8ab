#include "car/kernels.h"

#include <fmt/core.h>

#include <vector>

#include "ground/ground_index.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"

// Vectors of no fixed size cannot be struct members, and SSSE3 adds nothing that is used here.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#ifndef HWY_COMPILE_ALL_ATTAINABLE
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "car/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Each needs those before it.
#include "car/lanes-inl.h"

#include "car/floors-inl.h"
#include "car/summary-inl.h"
#include "car/tyres-inl.h"

#include "car/step-inl.h"

namespace pileup::car::HWY_NAMESPACE {

Kernels kernels() {
  const char* name = HWY_TARGET >= HWY_EMU128 ? "scalar"
                     : HWY_TARGET == HWY_AVX3 ? "avx512"
                     : HWY_TARGET == HWY_AVX2 ? "avx2"
                     : HWY_TARGET == HWY_SSE4 ? "sse4"
                     : HWY_TARGET == HWY_NEON ? "neon"
                                              : "vector";
  return {name, apply_kicks, find_crossings, stand_on_floors, step, find_forces, summarise};
}

}  // namespace pileup::car::HWY_NAMESPACE

#if HWY_ONCE
namespace pileup {
namespace car {
namespace {

/// Best first.
const std::vector<Kernels>& runnable_kernels() {
  static const std::vector<Kernels> kRunnable = [] {
    std::vector<Kernels> found;
    [[maybe_unused]] const auto offer = [&](std::int64_t target, const Kernels& kernels) {
      if ((hwy::SupportedTargets() & target) != 0) found.push_back(kernels);
    };
#if HWY_TARGETS & HWY_AVX3
    offer(HWY_AVX3, N_AVX3::kernels());
#endif
#if HWY_TARGETS & HWY_AVX2
    offer(HWY_AVX2, N_AVX2::kernels());
#endif
#if HWY_TARGETS & HWY_SSE4
    offer(HWY_SSE4, N_SSE4::kernels());
#endif
#if HWY_TARGETS & HWY_NEON
    offer(HWY_NEON, N_NEON::kernels());
#endif
#if HWY_TARGETS & HWY_WASM
    offer(HWY_WASM, N_WASM::kernels());
#endif
    found.push_back((HWY_CHOOSE_FALLBACK(kernels))());
    return found;
  }();
  return kRunnable;
}

}  // namespace

const Kernels& kernels_for(std::string_view simd) {
  std::string names = "best";
  for (const Kernels& kernels : runnable_kernels()) {
    if (simd == "best" || simd == kernels.name) return kernels;
    names += fmt::format(", {}", kernels.name);
  }
  throw InputError(fmt::format("simd: this machine cannot run '{}'; it has {}", simd, names));
}

}  // namespace car

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const car::Kernels& kernels : car::runnable_kernels()) names.emplace_back(kernels.name);
  return names;
}

}  // namespace pileup
#endif
