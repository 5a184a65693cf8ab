#include "dtls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "pileup/transport/clock.h"
#include "pileup/transport/keys.h"

namespace pileup::web {
namespace {

constexpr unsigned kDtlsCookieBytes = 16;
/// A cookie is good for one to two of these.
constexpr transport::Time kDtlsCookiePeriod = std::chrono::seconds(15);
/// Larger than the request for a cookie that answers it.
constexpr std::size_t kLeastHelloBytes = 64;
constexpr long kDaySeconds = 86'400;

std::shared_ptr<X509> self_signed(EVP_PKEY* key) {
  std::shared_ptr<X509> certificate(X509_new(), X509_free);
  X509* made = certificate.get();
  ASN1_INTEGER_set(X509_get_serialNumber(made), 1);
  X509_gmtime_adj(X509_getm_notBefore(made), -kDaySeconds);
  X509_gmtime_adj(X509_getm_notAfter(made), 3650 * kDaySeconds);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("Pileup"), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_set_pubkey(made, key);
  X509_sign(made, key, EVP_sha256());
  return certificate;
}

}  // namespace

struct DtlsCallbacks {
  static std::array<std::uint8_t, 32> cookie(const SSL* ssl, int periods_ago) {
    const auto& session = *static_cast<DtlsSession*>(BIO_get_data(SSL_get_rbio(ssl)));
    return transport::sha256(fmt::format(
        "{} {} {}", session.outgoing_.peer.text(),
        transport::real_clock().now() / kDtlsCookiePeriod - periods_ago, session.cookie_secret_));
  }

  static int make_cookie(SSL* ssl, unsigned char* out, unsigned* size) {
    std::copy_n(cookie(ssl, 0).begin(), *size = kDtlsCookieBytes, out);
    return 1;
  }

  static int check_cookie(SSL* ssl, const unsigned char* given, unsigned size) {
    const auto is_from = [&](int periods_ago) {
      return CRYPTO_memcmp(cookie(ssl, periods_ago).data(), given, size) == 0;
    };
    return size == kDtlsCookieBytes && (is_from(0) || is_from(1)) ? 1 : 0;
  }

  static int read(BIO* bio, char* out, int room) {
    const PacketBytes packet =
        std::exchange(static_cast<DtlsSession*>(BIO_get_data(bio))->incoming_, {});
    BIO_clear_retry_flags(bio);
    if (packet.empty() || std::cmp_greater(packet.size(), room)) {
      BIO_set_retry_read(bio);
      return -1;
    }
    std::memcpy(out, packet.data(), packet.size());
    return static_cast<int>(packet.size());
  }

  static int write(BIO* bio, const char* bytes, int size) {
    auto& session = *static_cast<DtlsSession*>(BIO_get_data(bio));
    if (std::cmp_greater(size, transport::kMaxDatagramBytes)) return size;
    session.outgoing_.size = static_cast<std::uint16_t>(size);
    std::memcpy(session.outgoing_.data.data(), bytes, session.outgoing_.size);
    session.udp_.send({&session.outgoing_, 1});
    return size;
  }

  static const BIO_METHOD* method() {
    static const BIO_METHOD* const made = [] {
      BIO_METHOD* made_once = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "datagrams");
      BIO_meth_set_read(made_once, read);
      BIO_meth_set_write(made_once, write);
      BIO_meth_set_ctrl(made_once, [](BIO*, int command, long, void*) {
        return command == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      return made_once;
    }();
    return made;
  }
};

DtlsIdentity::DtlsIdentity()
    : context_(SSL_CTX_new(DTLS_server_method()), SSL_CTX_free),
      cookie_secret_(transport::random_token(16)) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                      EVP_PKEY_free);
  SSL_CTX* context = context_.get();
  if (!key || context == nullptr) throw std::runtime_error("OpenSSL could not start");
  const std::shared_ptr<X509> certificate = self_signed(key.get());
  std::array<unsigned char, 32> digest{};
  X509_digest(certificate.get(), EVP_sha256(), digest.data(), nullptr);
  fingerprint_ = fmt::format("{:02X}", fmt::join(digest, ":"));

  SSL_CTX_use_certificate(context, certificate.get());
  SSL_CTX_use_PrivateKey(context, key.get());
  SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_QUERY_MTU | SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_max_cert_list(context, 4096);  // Also bounds a handshake message.
  SSL_CTX_set_cookie_generate_cb(context, DtlsCallbacks::make_cookie);
  SSL_CTX_set_cookie_verify_cb(context, DtlsCallbacks::check_cookie);
}

DtlsSession::DtlsSession(const DtlsIdentity& identity, transport::Socket& udp)
    : udp_(udp),
      cookie_secret_(identity.cookie_secret_),
      ssl_(SSL_new(identity.context_.get()), SSL_free) {
  BIO* bio = ssl_ ? BIO_new(DtlsCallbacks::method()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  SSL_set_bio(ssl_.get(), bio, bio);
  SSL_set_accept_state(ssl_.get());
  SSL_set_mtu(ssl_.get(), transport::kMaxDatagramBytes);
}

DtlsSession::~DtlsSession() {
  if (is_established()) SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

bool DtlsSession::listen(const transport::Datagram& packet) {
  if (packet.size < kLeastHelloBytes || packet.data[0] != SSL3_RT_HANDSHAKE) return false;
  outgoing_.peer = packet.peer;
  outgoing_.local_ip = packet.local_ip;
  incoming_ = packet.bytes();
  const std::unique_ptr<BIO_ADDR, decltype(&BIO_ADDR_free)> unused(BIO_ADDR_new(), BIO_ADDR_free);
  const bool proven = DTLSv1_listen(ssl_.get(), unused.get()) > 0;
  incoming_ = {};
  ERR_clear_error();
  return proven;
}

void DtlsSession::receive(PacketBytes packet, const PacketSink& take) {
  incoming_ = packet;
  std::array<std::uint8_t, transport::kMaxDatagramBytes> plain;
  for (std::size_t size = 0; SSL_read_ex(ssl_.get(), plain.data(), plain.size(), &size) == 1;)
    take({plain.data(), size});
  incoming_ = {};
  ERR_clear_error();
}

void DtlsSession::send(PacketBytes plain) {
  if (SSL_write(ssl_.get(), plain.data(), static_cast<int>(plain.size())) <= 0) ERR_clear_error();
}

void DtlsSession::check_timer() {
  if (DTLSv1_handle_timeout(ssl_.get()) < 0) ERR_clear_error();
}

bool DtlsSession::is_established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

}  // namespace pileup::web
