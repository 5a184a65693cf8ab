#include "handshaker.h"

#include <sodium.h>

namespace pileup::transport {
namespace {

/// A cookie is good for one to two of these.
constexpr Time kCookiePeriod = std::chrono::seconds(15);
constexpr Time kJoinLifetime = std::chrono::seconds(5);

}  // namespace

Handshaker::Handshaker(const KeyPair& keys, const ListenerLimits& limits, ListenerStats& stats,
                       SendQueue& send_queue)
    : keys_(keys), limits_(limits), stats_(stats), send_queue_(send_queue) {
  fill_random(cookie_secret_);
}

// The burst is small because it all falls in one tick.
Rate Handshaker::total_rate() const {
  const double per_s = limits_.key_exchanges_per_s;
  return Rate::per_second(per_s, std::max(1.0, per_s / 25));
}

Rate Handshaker::source_rate() const {
  const double per_s = limits_.key_exchanges_per_address_per_s;
  return Rate::per_second(per_s, std::max(1.0, 4 * per_s));
}

void Handshaker::answer_status(const Datagram& question, Time now) {
  const std::optional<std::uint64_t> token = read_status_question(question);
  if (!token) return drop(Drop::kMalformed);
  const double per_s = limits_.status_answers_per_s;
  if (!status_answers_.take(Rate::per_second(per_s, per_s), now.count()))
    return drop(Drop::kStatusRate);
  write_status_answer(send_queue_.reply_to(question), *token, status_);
}

Cookie Handshaker::cookie_for(const Address& address, const ConnectRequest& request,
                              Time now) const {
  std::array<std::uint8_t, 64> facts{};
  ByteWriter(facts)
      .number(static_cast<std::uint64_t>((now + kCookiePeriod) / kCookiePeriod), 8)
      .bytes(address.ip)
      .number(address.port, 2)
      .number(address.tunnel, 4)
      .bytes(request.ephemeral.bytes);
  Cookie cookie;
  crypto_shorthash_siphashx24(cookie.data(), facts.data(), facts.size(), cookie_secret_.data());
  return cookie;
}

void Handshaker::refuse(const Datagram& cause, const ConnectRequest& request, Reason reason) {
  ++stats_.refused[static_cast<std::size_t>(reason)];
  const std::array body{static_cast<std::uint8_t>(reason), kTransportVersion};
  write_answer(send_queue_.reply_to(cause), PacketType::kRefusal, request.echo(), body);
}

void Handshaker::answer_connect_request(const Datagram& datagram, Time now) {
  const Address& from = datagram.peer;
  const std::optional<ConnectRequest> request = read_connect_request(datagram);
  if (!request) return drop(Drop::kMalformed);
  if (request->version != kTransportVersion) return refuse(datagram, *request, Reason::kVersion);

  const auto matches = [&](const Cookie& cookie) {
    return sodium_memcmp(cookie.data(), request->cookie.data(), cookie.size()) == 0;
  };
  const Cookie fresh = cookie_for(from, *request, now);
  if (!matches(fresh) && !matches(cookie_for(from, *request, now - kCookiePeriod))) {
    if (request->cookie != Cookie{}) drop(Drop::kBadCookie);
    return write_answer(send_queue_.reply_to(datagram), PacketType::kCookie, request->echo(),
                        fresh);
  }

  if (!join_of_cookie_.contains(request->cookie)) {
    const Source source = source_of(from);
    if (const std::optional<Reason> reason = refusal(source))
      return refuse(datagram, *request, *reason);
    if (may_exchange(source, now)) begin_join(from, *request, now);
  }
  if (const auto id = join_of_cookie_.find(request->cookie); id != join_of_cookie_.end()) {
    write_answer(send_queue_.reply_to(datagram), PacketType::kReply, request->echo(),
                 bytes_of(joins_.at(id->second).reply));
  }
}

bool Handshaker::may_exchange(const Source& source, Time now) {
  if (!exchanges_.has(total_rate(), now.count())) {
    drop(Drop::kJoinRate);
    return false;
  }
  Usage& usage = usage_[source];
  if (usage.joins >= limits_.max_unfinished_joins_per_address ||
      !usage.exchanges.take(source_rate(), now.count())) {
    drop(Drop::kAddressJoinRate);
    return false;
  }
  exchanges_.spend(total_rate(), now.count());
  ++stats_.key_exchanges;
  return true;
}

void Handshaker::begin_join(const Address& address, const ConnectRequest& request, Time now) {
  WireId id = 0;
  while (id == 0 || taken_ids_.contains(id)) id = random_number() & 0xFFFFFF;
  std::array<std::uint8_t, kWireIdBytes> payload{};
  ByteWriter(payload).number(id, kWireIdBytes);

  NoiseHandshake handshake(keys_, KeyPair::generate(), bytes_of(kNoisePrologue));
  handshake.read_first(request.ephemeral.bytes);
  NoiseHandshake::Output reply = handshake.write_second(payload);
  if (!reply) return drop(Drop::kMalformed);

  while (!joins_.empty() && joins_.size() >= limits_.max_unfinished_joins) forget_oldest_join();
  const Source source = source_of(address);
  joins_.emplace(id,
                 PendingJoin{address, source, request.cookie, handshake, std::move(*reply), now});
  join_of_cookie_[request.cookie] = id;
  joins_by_age_.push_back(id);
  taken_ids_.insert(id);
  ++usage_[source].joins;
  ++stats_.unfinished_joins;
}

std::optional<Handshaker::NewClient> Handshaker::finish(const Datagram& datagram, Time now) {
  const auto join = joins_.find(read_wire_id(datagram));
  if (join == joins_.end() || join->second.address != datagram.peer) {
    drop(Drop::kUnknownConnection);
    return {};
  }
  // A false finish can cost a key exchange too, so its address pays for it.
  RateLimiter& allowance = usage_[join->second.source].exchanges;
  if (!allowance.has(source_rate(), now.count(), 0)) {
    drop(Drop::kAddressJoinRate);
    return {};
  }
  NoiseHandshake handshake = join->second.handshake;
  if (!handshake.read_third(datagram.bytes().subspan(1 + kWireIdBytes))) {
    allowance.spend(source_rate(), now.count());
    drop(Drop::kForged);
    return {};
  }
  const NewClient client{join->first, handshake.remote_key(), handshake.split()};
  end_join(join);
  return client;
}

void Handshaker::end_join(std::map<WireId, PendingJoin>::iterator join) {
  --usage_[join->second.source].joins;
  --stats_.unfinished_joins;
  join_of_cookie_.erase(join->second.cookie);
  joins_.erase(join);
}

void Handshaker::forget_oldest_join() {
  if (const auto join = joins_.find(joins_by_age_.front()); join != joins_.end()) {
    free_id(join->first);
    end_join(join);
  }
  joins_by_age_.pop_front();
}

void Handshaker::forget_old(Time now) {
  while (!joins_by_age_.empty()) {
    const auto join = joins_.find(joins_by_age_.front());
    if (join != joins_.end() && now - join->second.started < kJoinLifetime) break;
    forget_oldest_join();
  }
  if (now < next_usage_sweep_) return;
  next_usage_sweep_ = now + std::chrono::seconds(1);
  for (auto entry = usage_.begin(); entry != usage_.end();) {
    Usage& usage = entry->second;
    const bool idle =
        usage.joins == 0 && usage.connections == 0 && usage.exchanges.full_at <= now.count();
    entry = idle ? usage_.erase(entry) : std::next(entry);
  }
}

Handshaker::Source Handshaker::source_of(const Address& address) const {
  if (address.is_loopback() || limits_.max_per_address == 0) return address;
  Source source{.ip = address.ip};
  if (!address.is_v4()) std::fill(source.ip.begin() + 8, source.ip.end(), 0);
  return source;
}

bool Handshaker::has_room(const Source& source) const {
  const auto usage = usage_.find(source);
  return source.port != 0 || usage == usage_.end() ||
         usage->second.connections < limits_.max_per_address;
}

std::optional<Reason> Handshaker::refusal(const Source& source) const {
  if (closed_for_) return closed_for_;
  if (stats_.connections >= limits_.max_connections) return Reason::kServerFull;
  if (!has_room(source)) return Reason::kAddressFull;
  return {};
}

void Handshaker::count_in(const Source& source) {
  ++usage_[source].connections;
  ++stats_.connections;
}

void Handshaker::count_out(const Source& source) {
  --usage_[source].connections;
  --stats_.connections;
}

}  // namespace pileup::transport
