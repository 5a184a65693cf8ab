#include "pileup/wire/snapshot_encoder.h"

#include "list_writer.h"

namespace pileup::wire {

SnapshotEncoder::SnapshotEncoder(int tick_rate, std::uint16_t first_sequence)
    : tick_rate_(tick_rate),
      next_(first_sequence),
      base_(static_cast<std::uint16_t>(first_sequence - 1)) {}

std::string_view SnapshotEncoder::encode(SnapshotPlan& plan, SnapshotBuffer& buffer) {
  if (static_cast<std::uint16_t>(next_ - base_) > kBaselineWindow) restart();
  baselines();
  const std::uint16_t sequence = next_++;
  const SnapshotHeader& header = plan.header;
  ticks_[sequence % ticks_.size()] = header.tick;

  char* const body = buffer.data() + kEnvelopeBytes;
  BitWriter out(body);
  out.bits(sequence, 16);
  out.number(static_cast<std::uint16_t>(sequence - base_ - 1), 0);
  if (layout::present(out, fresh_)) {
    out.number(header.world, 2);
    out.number(static_cast<std::uint32_t>(header.tick >> 32), 0);
    out.bits(header.tick & 0xFFFFFFFF, 32);
  } else {
    out.number(static_cast<std::uint32_t>(header.tick - base_tick_), 2);
  }
  layout::code_header(out, header);
  out.flag(plan.spins);
  out.flag(plan.own != nullptr);

  const std::size_t budget = std::min(plan.budget, kMaxSnapshotBytes);
  ListWriter lists(out, baselines_, tick_rate_, header.tick, sequence, plan.damage);
  if (plan.own != nullptr) lists.own_car(*plan.own);
  lists.gone(BodyKind::kCar, plan.cars_gone);
  lists.gone(BodyKind::kProp, plan.props_gone);
  lists.bodies(plan, budget);
  return close_envelope(body, lists.finish());
}

std::optional<AckNews> SnapshotEncoder::acknowledge(SnapshotAck ack) {
  const auto advance = static_cast<std::uint16_t>(ack.newest - base_);
  if (advance == 0 || advance >= static_cast<std::uint16_t>(next_ - base_)) return std::nullopt;
  unadopted_ = ack;
  base_ = ack.newest;
  base_tick_ = ticks_[base_ % ticks_.size()];
  fresh_ = false;
  const int received = 1 + std::popcount(ack.earlier & ((1U << (advance - 1)) - 1));
  return AckNews{received, advance - received, base_tick_};
}

void SnapshotEncoder::restart() {
  baselines_.clear();
  unadopted_.reset();
  base_ = static_cast<std::uint16_t>(next_ - 1);
  fresh_ = true;
}

}  // namespace pileup::wire
