#include "pileup/transport/status.h"

#include <algorithm>

#include "packets.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kMaxStatusReplies = 256;
constexpr Time kLatestAnswer = std::chrono::seconds(10);

}  // namespace

Address lan_broadcast(std::uint16_t port) { return Address::v4(255, 255, 255, 255, port); }

StatusQuery::StatusQuery(std::unique_ptr<Socket> socket, const Clock& clock, Answers answers)
    : socket_(std::move(socket)), clock_(clock), answers_(answers), secret_(random_token(16)) {}

// The token is the time of asking plus a secret, so an answer tells its own round trip.
std::uint64_t StatusQuery::token_for(const Address& server) const {
  const auto hash = sha256(answers_ == Answers::kAnyone ? secret_ : secret_ + server.text());
  return ByteReader(hash).number<std::uint64_t>(8) +
         static_cast<std::uint64_t>(clock_.now().count());
}

void StatusQuery::ask(const Address& server) {
  Datagram question{.peer = server};
  write_status_question(question, token_for(server));
  socket_->send({&question, 1});
}

const std::vector<StatusReply>& StatusQuery::poll() {
  Datagram answer;
  for (std::size_t i = 0; i < kMaxStatusReplies && socket_->receive({&answer, 1}) == 1; ++i) {
    std::uint64_t token = 0;
    std::optional<ServerStatus> status = read_status_answer(answer, token);
    const std::uint64_t age = token_for(answer.peer) - token;
    if (!status || age > static_cast<std::uint64_t>(kLatestAnswer.count())) continue;
    StatusReply server{answer.peer, std::move(*status), Time(age)};
    const auto known = std::ranges::find(found_, answer.peer, &StatusReply::address);
    if (known != found_.end()) {
      *known = std::move(server);
    } else if (found_.size() < kMaxStatusReplies) {
      found_.push_back(std::move(server));
    }
  }
  return found_;
}

}  // namespace pileup::transport
