#pragma once

#include <cstdint>

namespace pileup::replication {

enum FactType : std::uint32_t {
  kRoundFact,
  kSpecFact,
  kPlayerFact,
  kStandingFact,
  kPropFact,
  kPoseFact,
  kJointFact,
  kCarFieldFact,
  kPropFieldFact,
  kTeamFact,
  kMarkerFact,
  kEffectsFact,
};

template <class Id>
std::uint64_t id_number(Id id) {
  return std::uint64_t{id.generation} << 32 | id.index;
}

}  // namespace pileup::replication
