#include <array>

#include "pileup/transport/connection.h"
#include "pileup/transport/listener.h"

namespace pileup::transport {
namespace {

struct ReasonWords {
  std::string_view name;
  std::string_view description;
};

constexpr auto kReasonWords = std::to_array<ReasonWords>({
    {"unknown", "the connection ended"},
    {"left", "the player left"},
    {"timed_out", "the connection timed out"},
    {"no_answer", "no server answered"},
    {"version", "the client and the server have versions that cannot talk"},
    {"server_full", "the server is full"},
    {"address_full", "too many players are connected from this address"},
    {"key_rejected", "the server's key is not the one expected"},
    {"protocol", "the protocol was broken"},
    {"flooding", "the client sent too much"},
    {"backlog", "the client fell too far behind"},
    {"password", "the password is wrong or missing"},
    {"not_allowed", "this player is not on the allow list"},
    {"ticket", "the join ticket was refused"},
    {"banned", "banned from this server"},
    {"kicked", "kicked from this server"},
    {"replaced", "the same player connected from elsewhere"},
    {"redirected", "sent to another server"},
    {"draining", "the server is about to stop and takes no new players"},
    {"shutdown", "the server is shutting down"},
});
static_assert(kReasonWords.size() == kReasonCount);

constexpr auto kDropNames = std::to_array<std::string_view>(
    {"malformed", "unknown_connection", "forged", "replayed", "bad_cookie", "join_rate",
     "address_join_rate", "status_rate", "client_rate"});
static_assert(kDropNames.size() == kDropCount);

}  // namespace

std::string_view name(Reason reason) {
  return kReasonWords.at(static_cast<std::size_t>(reason)).name;
}

std::string_view describe(Reason reason) {
  return kReasonWords.at(static_cast<std::size_t>(reason)).description;
}

std::string_view name(Carrier carrier) {
  return std::array{"udp", "websocket", "webrtc"}.at(static_cast<std::size_t>(carrier));
}

std::string_view name(Drop drop) { return kDropNames.at(static_cast<std::size_t>(drop)); }

}  // namespace pileup::transport
