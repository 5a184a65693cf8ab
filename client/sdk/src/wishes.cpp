#include "wishes.h"

#include <utility>

namespace pileup::sdk {

void Wishes::send(Link& link, double now) {
  constexpr double kSendIntervalS = 0.2;
  if (now < next_send_ || (!choice_ && focus_ == sent_focus_ && tunings_.empty())) return;
  next_send_ = now + kSendIntervalS;
  if (choice_) link.send(*std::exchange(choice_, std::nullopt));
  if (focus_ != sent_focus_) link.send(sent_focus_ = focus_);
  if (!tunings_.empty()) link.send(wire::Tune{tunings_.extract(tunings_.begin()).mapped()});
}

}  // namespace pileup::sdk
