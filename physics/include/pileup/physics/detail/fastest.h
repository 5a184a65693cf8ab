// Not part of the kit.
#pragma once

namespace pileup {

#if defined(__x86_64__)

template <class Work>
[[gnu::target("avx2,bmi,bmi2,lzcnt"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work();
}

/// Runs `work`, and all that the compiler sees it call, in the best instructions that this machine
/// has. None of them is fused, so the results are the same on all.
template <class Work>
auto fastest(const Work& work) {
  // Every processor with these two has the others.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? with_avx2(work)
                                                                          : work();
}

#else

template <class Work>
auto fastest(const Work& work) {
  return work();
}

#endif

}  // namespace pileup
