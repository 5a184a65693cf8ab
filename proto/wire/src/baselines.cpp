#include "pileup/wire/baselines.h"

namespace pileup::wire {

void Baselines::adopt(std::uint16_t newest, std::uint32_t earlier) {
  for (const Baseline& pending : pending_) prefetch(pending.kind, pending.slot);
  auto state = pending_.begin();
  for (; state != pending_.end(); ++state) {
    const int age = static_cast<std::int16_t>(newest - state->sequence);
    if (age < 0) break;
    if (age > 0 && age <= 32 && (earlier >> (age - 1) & 1) == 0) continue;
    std::vector<Baseline>& table = state->kind == BodyKind::kCar ? cars_ : props_;
    if (state->slot >= table.size()) table.resize(state->slot + std::size_t{1});
    table[state->slot] = *state;
  }
  pending_.erase(pending_.begin(), state);
}

void Baselines::clear() {
  cars_.clear();
  props_.clear();
  pending_.clear();
}

}  // namespace pileup::wire
