// What every function of the C interface does at its edge.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "pileup/physics/error.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"
#include "pileup/pileup.h"

struct pileup_level {
  pileup_level(std::shared_ptr<const pileup::Level> data,
               std::shared_ptr<const pileup::Ground> built);

  std::shared_ptr<const pileup::Level> level;
  std::shared_ptr<const pileup::Ground> ground;
  std::vector<pileup_material> materials;
};

namespace pileup::capi {

/// Call it in a handler. Keeps the message for pileup_error_message().
pileup_status status_of_exception() noexcept;

/// Runs `work`, which returns nothing or whether it had something to give. Lets no exception out.
template <class Work>
pileup_status guarded(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return PILEUP_OK;
    } else {
      return work() ? PILEUP_OK : PILEUP_EMPTY;
    }
  } catch (...) {
    return status_of_exception();
  }
}

template <class Pointee>
Pointee& need(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + ": is NULL");
  return *pointer;
}

/// An output, cleared so that a caller who ignores a failure finds nothing stale in it.
template <class Pointee>
Pointee& cleared(Pointee* pointer, const char* name) {
  return need(pointer, name) = {};
}

inline std::string need_text(const char* text, const char* name) { return &need(text, name); }
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }
inline std::string_view need_bytes(const void* data, std::size_t size, const char* name) {
  if (size == 0) return {};
  return {&need(static_cast<const char*>(data), name), size};
}

/// The generation is the high half. The low half is the index, and this bit for a car.
inline constexpr pileup_body kCarBit = pileup_body{1} << 31;

inline pileup_body to_c(BodyId body) {
  if (body.car) return pileup_body{body.car.generation} << 32 | kCarBit | body.car.index;
  return body.prop ? pileup_body{body.prop.generation} << 32 | body.prop.index : 0;
}
inline pileup_vec3 to_c(Vec3 v) { return {v.x, v.y, v.z}; }
inline pileup_position to_c(Position p) { return {p.x, p.y, p.z}; }
inline pileup_quat to_c(Quat q) { return {q.x, q.y, q.z, q.w}; }
inline pileup_colour to_c(Colour c) {
  return pileup_colour{c.r} << 16 | pileup_colour{c.g} << 8 | c.b;
}
inline pileup_controls to_c(const Controls& c) {
  return {c.throttle, c.steer, c.brake, c.handbrake};
}

inline BodyId from_c(pileup_body body) {
  const auto index = static_cast<std::uint32_t>(body & (kCarBit - 1));
  const auto generation = static_cast<std::uint32_t>(body >> 32);
  if ((body & kCarBit) != 0) return CarId{index, generation};
  return PropId{index, generation};
}
inline Vec3 from_c(pileup_vec3 v) { return {v.x, v.y, v.z}; }
inline Position from_c(pileup_position p) { return {p.x, p.y, p.z}; }
inline Controls from_c(const pileup_controls& c) {
  return {c.throttle, c.steer, c.brake, c.handbrake};
}

/// Lends a long array whose items have the same layout in both languages.
template <class CItem, class Item>
const CItem* lend(const std::vector<Item>& items) {
  static_assert(sizeof(CItem) == sizeof(Item) &&
                std::alignment_of_v<CItem> == std::alignment_of_v<Item> &&
                std::is_standard_layout_v<Item>);
  return reinterpret_cast<const CItem*>(items.data());
}

}  // namespace pileup::capi
