#include "server_connection.h"

#include <fmt/core.h>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/transport/simulation.h"
#include "pileup/transport/ticket.h"

namespace pileup::sdk {
namespace {

transport::LinkConditions conditions_of(const LinkFaults& faults) {
  return {.latency_ms = faults.latency_ms,
          .jitter_ms = faults.jitter_ms,
          .loss_percent = faults.loss_percent,
          .loss_burst = faults.burst,
          .duplicate_percent = faults.duplicate_percent,
          .reorder_percent = faults.reorder_percent,
          .rate_kbit = faults.rate_kbit};
}

transport::KeyPair keys_for(const ClientOptions& options) {
  if (!options.key_file.empty()) return transport::load_or_create_key_file(options.key_file);
  if (options.data_dir.empty()) return transport::KeyPair::generate();
  return transport::load_or_create_key_file(options.data_dir / "player.key");
}

void add_traffic(transport::Traffic& sum, const transport::Traffic& more) {
  sum.datagrams_sent += more.datagrams_sent;
  sum.datagrams_received += more.datagrams_received;
  sum.bytes_sent += more.bytes_sent;
  sum.bytes_received += more.bytes_received;
}

}  // namespace

ServerConnection::ServerConnection(Hub::Parts& hub, const ClientOptions& options)
    : hub_(hub), options_(options), keys_(keys_for(options)) {
  transport::validate(conditions_of(options.faults));
  if (!options.data_dir.empty()) known_.emplace(options.data_dir / "known_servers");
}

void ServerConnection::dial(const std::string& address, const std::string& ticket) {
  server_ = transport::split_host_port(address).text();
  key_from_ticket_ = !ticket.empty();
  if (key_from_ticket_) {
    expected_key_ = transport::read_ticket(ticket).server;
  } else {
    expected_key_ = known_ ? known_->find(server_) : std::nullopt;
  }
  drop();
  addresses_.clear();
  address_index_ = 0;
  try {
    addresses_ = hub_.resolve(server_);
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    return;
  }
  open();
}

void ServerConnection::redial() {
  drop();
  open();
}

void ServerConnection::trust_shown_key() {
  if (key_from_ticket_) return;
  expected_key_ = shown_key_;
  remember(shown_key_);
  redial();
}

void ServerConnection::drop() {
  if (dialler_) add_traffic(earlier_traffic_, dialler_->stats().traffic);
  dialler_.reset();
}

void ServerConnection::open() {
  const transport::Address& address = addresses_[address_index_];
  std::unique_ptr<transport::Socket> socket;
  try {
    socket = hub_.open_socket(address);
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    return;
  }
  if (const transport::LinkConditions conditions = conditions_of(options_.faults);
      !conditions.perfect()) {
    socket = std::make_unique<transport::BadLink>(std::move(socket), *hub_.clock, conditions,
                                                  options_.faults.seed);
  }
  transport::DialOptions dial;
  dial.trust = [this](const transport::PublicKey& key) { return trust(key); };
  dial.answer_timeout = transport::from_seconds(options_.connect_timeout_s);
  dialler_.emplace(std::move(socket), *hub_.clock, address, keys_, std::move(dial));
}

bool ServerConnection::trust(const transport::PublicKey& key) {
  shown_key_ = key;
  if (expected_key_) return key == *expected_key_;
  expected_key_ = key;
  remember(key);
  return true;
}

void ServerConnection::remember(const transport::PublicKey& key) const {
  try {
    if (known_) known_->remember(server_, key);
  } catch (const std::runtime_error& error) {
    log::warn("cannot remember the key of {}: {}", server_, error.what());
  }
}

std::span<const transport::Message> ServerConnection::poll() {
  if (!dialler_) return {};
  const std::span<const transport::Message> messages = dialler_->poll();
  const bool unanswered = closed() && dialler_->reason() == transport::Reason::kNoAnswer;
  if (!unanswered || address_index_ + 1 == addresses_.size()) return messages;
  ++address_index_;
  redial();
  return {};
}

void ServerConnection::send(const wire::ClientMessage& message) {
  if (dialler_) dialler_->send(wire::encode(message), transport::Delivery::kReliable);
}

void ServerConnection::send_unreliable(std::string_view message) {
  if (dialler_) dialler_->send(message, transport::Delivery::kUnreliable);
  next_flush_ = 0;
}

void ServerConnection::flush(double now, bool urgent) {
  constexpr double kLongestWaitS = 0.05;
  if (!dialler_ || (!urgent && now < next_flush_)) return;
  dialler_->flush();
  next_flush_ = now + kLongestWaitS;
}

void ServerConnection::close(transport::Reason reason) {
  if (!closed()) dialler_->close(reason);
}

bool ServerConnection::connected() const {
  return dialler_ && dialler_->state() == transport::Dialler::State::kConnected;
}

bool ServerConnection::closed() const {
  return !dialler_ || dialler_->state() == transport::Dialler::State::kClosed;
}

Ending ServerConnection::ending(bool admitted) const {
  using Cause = Ending::Cause;
  if (!dialler_) return {Cause::kUnreachable, "unreachable", plain_text(failure_)};
  const transport::Reason reason = dialler_->reason();
  const std::string code(transport::name(reason));
  switch (reason) {
    case transport::Reason::kNoAnswer:
      return {Cause::kUnreachable, code,
              fmt::format("no answer from {}: is a server running there, with {}?", server_,
                          addresses_[address_index_].carrier == transport::Carrier::kUdp
                              ? "its UDP port open"
                              : "a way in for WebSockets")};
    case transport::Reason::kTimedOut:
      return {Cause::kTimedOut, code, fmt::format("lost the connection to {}", server_)};
    case transport::Reason::kKeyRejected:
      if (key_from_ticket_) {
        return {Cause::kRefused, code,
                fmt::format("{} is not the server that the ticket is for", server_)};
      }
      return {Cause::kKeyChanged, code,
              known_ ? known_->change_warning(server_, shown_key_)
                     : fmt::format("the key of {} has changed to {}", server_, shown_key_.text())};
    case transport::Reason::kRedirected:
      return {Cause::kRedirected, code, fmt::format("sent on to {}", parting_words())};
    default: break;
  }
  const std::string_view what = transport::describe(reason);
  const std::string said = parting_words();
  return {admitted ? Cause::kDismissed : Cause::kRefused, code,
          said.empty() || said == what ? std::string(what) : fmt::format("{}: {}", what, said)};
}

std::string ServerConnection::parting_words() const {
  return plain_text(dialler_->reason_text(), transport::kMaxReasonBytes);
}

transport::LinkStats ServerConnection::stats() const {
  transport::LinkStats stats = dialler_ ? dialler_->stats() : transport::LinkStats{};
  add_traffic(stats.traffic, earlier_traffic_);
  return stats;
}

}  // namespace pileup::sdk
