#include "pileup/list/announcer.h"

#include <nlohmann/json.hpp>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/http/client.h"

namespace pileup::list {
namespace {

constexpr std::chrono::seconds kAnnounceInterval{60};
/// The list has not yet asked when it answers the first announcement, so a few follow quickly.
constexpr int kQuickAnnouncements = 3;
constexpr std::chrono::seconds kQuickAnnounceInterval{2};

}  // namespace

Announcer::Announcer(const std::string& list_url, const transport::Address& game,
                     std::uint16_t web_port)
    : url_(trimmed(list_url, "/")), game_(game), web_port_(web_port) {}

std::string Announcer::announce() const {
  const http::Fetched fetched = http::fetch(
      {.method = "POST",
       .target = url_ + "/announce",
       .headers = {{"Content-Type", "application/json"}},
       .body = fmt::format(R"({{"format":1,"port":{},"web_port":{}}})", game_.port, web_port_)},
      {.connect_limit = std::chrono::seconds(1),  // A stop waits for these.
       .time_limit = std::chrono::milliseconds(1500),
       .max_body_bytes = 1024,
       .from = game_.is_any() ? "" : game_.host()});
  if (!fetched.error.empty()) return fetched.error;
  const auto answer = nlohmann::json::parse(fetched.response.body, nullptr, false);
  const auto text = [&](const char* key) {
    return answer.contains(key) && answer[key].is_string() ? answer[key].get<std::string>() : "";
  };
  if (fetched.response.status == 200 && !text("address").empty()) return {};
  if (fetched.response.status == 202)
    return fmt::format("it gets no answer from UDP {}; is that port open?", text("address"));
  return fmt::format("it answered with status {} {}", fetched.response.status, text("error"));
}

void Announcer::update(transport::Time now) {
  if (now < next_) return;
  const std::string problem = announce();
  failures_ = problem.empty() ? 0 : failures_ + 1;
  if (problem.empty() && !listed_) log::info("listed on {}", url_);
  if (failures_ == kQuickAnnouncements) log::warn("not listed on {}: {}", url_, problem);
  listed_ = problem.empty();
  next_ = now + (listed_ || failures_ >= kQuickAnnouncements ? kAnnounceInterval
                                                             : kQuickAnnounceInterval);
}

}  // namespace pileup::list
