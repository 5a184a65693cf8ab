#include "pileup/transport/dialler.h"

#include <fmt/format.h>

#include <optional>
#include <utility>
#include <variant>

#include "message_batch.h"
#include "packet_cipher.h"
#include "reliable_link.h"
#include "send_queue.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kDiallerBatch = 16;
/// A server that never stops sending must not keep poll() from returning.
constexpr int kMaxBatchesPerPoll = 128;
constexpr Time kFirstRetry = std::chrono::milliseconds(100);
constexpr Time kSlowestRetry = std::chrono::milliseconds(400);
/// After this long with no answer to our finish, the server may have forgotten the join.
constexpr Time kFinishPatience = std::chrono::seconds(4);

}  // namespace

class Dialler::Impl {
 public:
  Impl(std::unique_ptr<Socket> own_socket, const Clock& clock, const Address& server,
       const KeyPair& keys, DialOptions options)
      : socket(std::move(own_socket)),
        clock_(clock),
        server_(server),
        keys_(keys),
        options_(std::move(options)),
        send_queue_(*socket, traffic, kDiallerBatch),
        now_(clock.now()),
        started_(now_),
        // Clients that start together retry apart.
        retry_stagger_(std::chrono::milliseconds(socket->local_address().port * 37 % 64)) {
    begin_join();
    send_queue_.flush();
  }

  std::span<const Message> poll() {
    views_.clear();
    unreliable_.clear();
    if (state == State::kClosed) return {};
    now_ = clock_.now();
    read();
    if (link) service_link();
    unreliable_.for_each([&](std::monostate, std::string_view message) {
      if (state == State::kConnected) views_.push_back({Delivery::kUnreliable, message});
    });
    if (!ending_) check_timers();
    if (link && state == State::kConnecting) link->flush(now_);
    if (ending_) end();
    send_queue_.flush();
    return views_;
  }

  void send(std::string_view message, Delivery delivery) {
    if (state != State::kConnected) return;
    if (delivery == Delivery::kReliable) return link->send(message);
    cipher->seal(PacketType::kUnreliable, bytes_of(message), send_queue_.next(server_));
  }

  void flush() {
    if (link && state != State::kClosed) link->flush(now_ = clock_.now());
    send_queue_.flush();
  }

  void close(Reason why, std::string_view text) {
    if (state == State::kClosed) return;
    flush();
    schedule_close(why, std::string(text));
    end();
    send_queue_.flush();
  }

  std::unique_ptr<Socket> socket;
  State state = State::kConnecting;
  ControlFrame close_frame{.type = ControlType::kClose};
  PublicKey server_key;
  Traffic traffic;
  std::unique_ptr<ReliableLink> link;  ///< Outlasts the close, as its last messages must.
  std::optional<PacketCipher> cipher;

 private:
  /// A handshake that the server has not yet confirmed with a sealed datagram.
  struct Attempt {
    NoiseHandshake handshake;
    ConnectRequest connect_request;
    Datagram last_sent;  ///< The connect request or the finish, to send again.
    Time retry_interval{};
    Time next_retry{};
    Time finished{};
    std::optional<Reason> refusal;
  };

  void service_link() {
    for (const std::string_view message : link->service(now_))
      views_.push_back({Delivery::kReliable, message});
    if (link->has_opened()) state = State::kConnected;
    if (link->is_lost()) schedule_close(Reason::kTimedOut);
  }

  void begin_join() {
    link.reset();
    cipher.reset();
    const KeyPair ephemeral = KeyPair::generate();
    attempt_ = std::make_unique<Attempt>(
        Attempt{.handshake = NoiseHandshake(keys_, ephemeral, bytes_of(kNoisePrologue)),
                .connect_request = {.ephemeral = ephemeral.public_key}});
    attempt_->handshake.write_first({});
    write_connect_request(attempt_->last_sent, attempt_->connect_request);
    send_request(kFirstRetry);
  }

  void send_request(Time retry_interval) {
    attempt_->last_sent.peer = server_;
    send_queue_.next(server_) = attempt_->last_sent;
    attempt_->retry_interval = std::min(retry_interval, kSlowestRetry);
    attempt_->next_retry = now_ + attempt_->retry_interval + retry_stagger_;
  }

  void read() {
    // Shared, so that thousands of bots in one thread keep it in cache and pay for it once.
    thread_local std::array<Datagram, kDiallerBatch> inbox;
    for (int batch = 0; batch < kMaxBatchesPerPoll; ++batch) {
      const std::size_t count = socket->receive(inbox);
      for (const Datagram& datagram : std::span(inbox).first(count)) {
        ++traffic.datagrams_received;
        traffic.bytes_received += datagram.size;
        if (ending_) continue;
        if (cipher) {
          receive_sealed(datagram);
        } else if (const std::optional<Bytes> body =
                       read_answer(datagram, attempt_->connect_request)) {
          receive_answer(type_of(datagram), *body);
        }
      }
      if (count < inbox.size()) break;
    }
  }

  void receive_answer(PacketType type, Bytes body) {
    answered_ = true;
    ByteReader reader(body);
    if (type == PacketType::kReply) return receive_reply(body);
    if (type == PacketType::kCookie) {
      const Cookie cookie = reader.array<16>();
      if (!reader.ok() || std::exchange(attempt_->connect_request.cookie, cookie) == cookie) return;
      write_connect_request(attempt_->last_sent, attempt_->connect_request);
      send_request(kFirstRetry);
    } else if (type == PacketType::kRefusal && body.size() == 2) {
      // Nothing vouches for a refusal, so one that was damaged on the way must not be believed.
      const Reason why = reason_from_wire(body[0]);
      if (std::exchange(attempt_->refusal, why) != why) return send_request(kFirstRetry);
      schedule_close(why,
                     why != Reason::kVersion
                         ? ""
                         : fmt::format("the server speaks version {} of the transport, and this "
                                       "client version {}",
                                       body[1], kTransportVersion));
    }
  }

  void receive_reply(Bytes message) {
    NoiseHandshake handshake = attempt_->handshake;
    const NoiseHandshake::Output payload = handshake.read_second(message);
    if (!payload) return;
    if (std::exchange(server_key, handshake.remote_key()) != handshake.remote_key() &&
        options_.trust && !options_.trust(server_key))
      return schedule_close(Reason::kKeyRejected);
    const WireId id = ByteReader(bytes_of(*payload)).number(kWireIdBytes);
    const NoiseHandshake::Output finish = handshake.write_third({});
    if (!finish) return schedule_close(Reason::kProtocol);
    write_finish(attempt_->last_sent, id, bytes_of(*finish));
    attempt_->finished = now_;
    send_request(kFirstRetry);

    cipher.emplace(PeerRole::kClient, id, handshake.split());
    link = dial_link(server_.carrier, options_.timeout, [this](Bytes datagram) {
      cipher->seal(reliable_type(server_.carrier), datagram, send_queue_.next(server_));
    });
  }

  void receive_sealed(const Datagram& datagram) {
    const PacketType type = type_of(datagram);
    if (!is_sealed(type)) return;
    PacketCipher::Plaintext plain;
    const PacketCipher::Opened opened = cipher->open(datagram, plain);
    if (opened.status != OpenStatus::kAuthentic) return;
    attempt_.reset();
    last_received_ = now_;
    if (type == PacketType::kUnreliable) {
      unreliable_.add({}, opened.payload);
    } else if (type == reliable_type(server_.carrier)) {
      if (!link->deliver(opened.payload, now_))
        schedule_close(Reason::kProtocol, "a message was malformed or too large");
    } else if (const std::optional<ControlFrame> control = read_control(opened.payload);
               control && type == PacketType::kControl) {
      if (control->type == ControlType::kChallenge)
        send_control({.type = ControlType::kResponse, .token = control->token});
      if (control->type == ControlType::kClose) {
        schedule_close(control->reason, control->text);
        server_closed_ = true;
      }
    }
  }

  void send_control(const ControlFrame& control) {
    cipher->seal(PacketType::kControl, bytes_of(write_control(control)), send_queue_.next(server_));
  }

  void check_timers() {
    if (!attempt_) {
      if (now_ - last_received_ >= options_.timeout) schedule_close(Reason::kTimedOut);
    } else if (!answered_ && now_ - started_ >= options_.answer_timeout) {
      schedule_close(Reason::kNoAnswer);
    } else if (now_ - started_ >= options_.join_timeout) {
      schedule_close(Reason::kTimedOut, "the server is too busy to let anyone in");
    } else if (cipher && now_ - attempt_->finished >= kFinishPatience) {
      begin_join();
    } else if (now_ >= attempt_->next_retry) {
      send_request(attempt_->retry_interval * 5 / 4);
    }
  }

  /// The end waits until the link has given up the messages that came before it.
  void schedule_close(Reason why, std::string text = {}) {
    if (!std::exchange(ending_, true)) close_frame = {ControlType::kClose, why, std::move(text)};
  }

  void end() {
    state = State::kClosed;
    for (int i = 0; i < kCloseRepeats && cipher && !server_closed_; ++i) send_control(close_frame);
    attempt_.reset();
  }

  const Clock& clock_;
  Address server_;
  KeyPair keys_;
  DialOptions options_;
  SendQueue send_queue_;
  Time now_;
  Time started_;
  Time retry_stagger_;
  Time last_received_{};
  bool answered_ = false;
  bool ending_ = false;
  bool server_closed_ = false;
  std::unique_ptr<Attempt> attempt_;
  std::vector<Message> views_;
  MessageBatch<std::monostate> unreliable_;
};

Dialler::Dialler(std::unique_ptr<Socket> socket, const Clock& clock, const Address& server,
                 const KeyPair& keys, DialOptions options)
    : impl_(std::make_unique<Impl>(std::move(socket), clock, server, keys, std::move(options))) {}
Dialler::~Dialler() = default;

std::span<const Message> Dialler::poll() { return impl_->poll(); }

void Dialler::send(std::string_view message, Delivery delivery) {
  check_message_size(message, delivery);
  impl_->send(message, delivery);
}

void Dialler::flush() { impl_->flush(); }
void Dialler::close(Reason reason, std::string_view text) { impl_->close(reason, text); }

Dialler::State Dialler::state() const { return impl_->state; }
Reason Dialler::reason() const { return impl_->close_frame.reason; }
const std::string& Dialler::reason_text() const { return impl_->close_frame.text; }
const PublicKey& Dialler::server_key() const { return impl_->server_key; }
std::size_t Dialler::backlog() const {
  return state() == State::kConnected ? impl_->link->backlog() : 0;
}
const Socket& Dialler::socket() const { return *impl_->socket; }

LinkStats Dialler::stats() const {
  return {impl_->traffic, state() == State::kConnected ? impl_->link->round_trip_ms() : 0,
          impl_->cipher ? impl_->cipher->loss() : 0};
}

}  // namespace pileup::transport
