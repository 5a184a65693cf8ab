// The Noise handshake against published vectors, and our own bytes against docs/transport.md.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <numeric>

#include "pileup/base/files.h"
#include "pileup/testing/files.h"
#include "pileup/testing/raw_client.h"
#include "pileup/transport/ticket.h"

namespace pileup::transport {
namespace {

/// From Debian's golang-github-flynn-noise-dev.
constexpr const char* kNoiseVectors = "/usr/share/gocode/src/github.com/flynn/noise/vectors.txt";

using NoiseVector = std::map<std::string, std::string>;

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2))
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(0, 2)), nullptr, 16));
  return bytes;
}

std::string hex_of(Bytes bytes) {
  std::string digits;
  for (const std::uint8_t byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

std::vector<NoiseVector> read_noise_vectors(std::istream& file) {
  std::vector<NoiseVector> vectors;
  bool ours = false;
  for (std::string line; std::getline(file, line);) {
    const std::size_t equals = line.find('=');
    if (line.starts_with("handshake=")) {
      ours = line == "handshake=Noise_XX_25519_ChaChaPoly_SHA256";
      if (ours) vectors.emplace_back();
    } else if (ours && equals != std::string::npos) {
      vectors.back()[line.substr(0, equals)] = from_hex(line.substr(equals + 1));
    }
  }
  return vectors;
}

TEST(Noise, MatchesThePublishedVectors) {
  std::ifstream file(kNoiseVectors);
  if (!file) {
    ASSERT_EQ(std::getenv("CI"), nullptr) << kNoiseVectors << " is missing";
    GTEST_SKIP() << "needs the package golang-github-flynn-noise-dev";
  }
  std::vector<NoiseVector> vectors = read_noise_vectors(file);
  ASSERT_GE(vectors.size(), 4U);
  for (NoiseVector& vector : vectors) {
    const auto field = [&](const char* name) { return bytes_of(vector[name]); };
    const auto keys = [&](const char* name) {
      return KeyPair::from_secret(ByteReader(field(name)).array<32>());
    };
    NoiseHandshake client(keys("init_static"), keys("gen_init_ephemeral"), field("prologue"));
    NoiseHandshake server(keys("resp_static"), keys("gen_resp_ephemeral"), field("prologue"));
    EXPECT_EQ(client.write_first(field("msg_0_payload")), vector["msg_0_ciphertext"]);
    EXPECT_EQ(server.read_first(field("msg_0_ciphertext")), vector["msg_0_payload"]);
    EXPECT_EQ(server.write_second(field("msg_1_payload")), vector["msg_1_ciphertext"]);
    EXPECT_EQ(client.read_second(field("msg_1_ciphertext")), vector["msg_1_payload"]);
    EXPECT_EQ(client.write_third(field("msg_2_payload")), vector["msg_2_ciphertext"]);
    EXPECT_EQ(server.read_third(field("msg_2_ciphertext")), vector["msg_2_payload"]);
    EXPECT_EQ(server.remote_key(), keys("init_static").public_key);

    std::array<std::uint8_t, 64> plain{};
    EXPECT_TRUE(decrypt(server.split().to_server, 0, {}, field("msg_3_ciphertext"), plain.data()));
    EXPECT_TRUE(decrypt(client.split().to_client, 0, {}, field("msg_4_ciphertext"), plain.data()));
  }
}

TEST(Noise, RefusesAPointOfLowOrder) {
  NoiseHandshake server(KeyPair::generate(), KeyPair::generate(), {});
  server.read_first(PublicKey{}.bytes);
  EXPECT_FALSE(server.write_second({}));
}

KeyPair counting_key(std::uint8_t first) {
  SecretKey secret;
  std::iota(secret.begin(), secret.end(), first);
  return KeyPair::from_secret(secret);
}

TEST(Format, IsAsTheManualShows) {
  std::string manual = read_file(testing::source_dir() / "docs/transport.md", 1 << 20);
  std::erase_if(manual, [](char c) { return c == ' ' || c == '\n'; });
  const auto expect_shown = [&](const std::string& name, const std::string& value) {
    EXPECT_NE(manual.find(name + "=" + value), std::string::npos) << name << " = " << value;
  };
  Datagram out;
  const auto expect_bytes = [&](const char* name) { expect_shown(name, hex_of(out.bytes())); };

  constexpr WireId kId = 0x123456;
  NoiseHandshake client(counting_key(0x00), counting_key(0x20), bytes_of(kNoisePrologue));
  NoiseHandshake server(counting_key(0x40), counting_key(0x60), bytes_of(kNoisePrologue));
  const ConnectRequest knock{.ephemeral = counting_key(0x20).public_key};
  write_connect_request(out, knock);
  expect_shown("request", hex_of(out.bytes().first(38)));
  server.read_first(bytes_of(client.write_first({})));
  const std::string second = server.write_second(bytes_of("\x12\x34\x56")).value();
  write_answer(out, PacketType::kReply, knock.echo(), bytes_of(second));
  expect_bytes("reply");
  client.read_second(bytes_of(second));
  write_finish(out, kId, bytes_of(client.write_third({}).value()));
  expect_bytes("finish");
  expect_shown("to_server", hex_of(client.split().to_server));
  expect_shown("to_client", hex_of(client.split().to_client));

  PacketCipher up(PeerRole::kClient, kId, client.split());
  for (int i = 0; i <= 0x0102; ++i) up.seal(PacketType::kEnet, bytes_of("hello"), out);
  expect_bytes("data");
  PacketCipher(PeerRole::kServer, kId, client.split())
      .seal(PacketType::kControl,
            bytes_of(write_control({ControlType::kClose, Reason::kKicked, "bye"})), out);
  expect_bytes("close");
  write_status_answer(out, 7, {"Yard", "Spa", "race", 3, 64, true});
  expect_bytes("status");

  expect_shown("issuer", issuer_key(counting_key(0x80)).text());
  const Ticket ticket{counting_key(0x00).public_key, counting_key(0x40).public_key,
                      Role::kModerator, 2'000'000'000};
  expect_shown("ticket", mint_ticket(ticket, counting_key(0x80)));
}

}  // namespace
}  // namespace pileup::transport
