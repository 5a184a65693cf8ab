#include "pending_requests.h"

#include <utility>

namespace pileup::sdk {

void PendingRequests::send(ServerConnection& connection, double now) {
  constexpr double kSendIntervalS = 0.2;
  if (now < next_send_ || (!choice_ && focus_ == sent_focus_ && tunings_.empty())) return;
  next_send_ = now + kSendIntervalS;
  if (choice_) connection.send(*std::exchange(choice_, std::nullopt));
  if (focus_ != sent_focus_) connection.send(sent_focus_ = focus_);
  if (!tunings_.empty()) connection.send(wire::Tune{tunings_.extract(tunings_.begin()).mapped()});
}

}  // namespace pileup::sdk
