// Addresses, keys and tickets.
#include <gmock/gmock.h>

#include "pileup/base/files.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"
#include "pileup/transport/address.h"
#include "pileup/transport/ticket.h"

namespace pileup::transport {
namespace {

TEST(Address, ReadsEveryUsualSpelling) {
  EXPECT_EQ(parse_address("192.0.2.1:80"), Address::v4(192, 0, 2, 1, 80));
  EXPECT_EQ(parse_address("localhost").text(), "127.0.0.1:7454");
  EXPECT_EQ(parse_address("2001:DB8:0::1").text(), "[2001:db8::1]:7454");
  EXPECT_EQ(parse_address("[::ffff:192.0.2.1]:1").text(), "192.0.2.1:1");
  EXPECT_EQ(parse_address("[fe80::1%3]:9").text(), "[fe80::1%3]:9");
  EXPECT_TRUE(parse_address("[::]").is_any());
  EXPECT_TRUE(parse_address("0.0.0.0").is_any());
  EXPECT_EQ(split_host_port("example.org:99").text(), "example.org:99");
  EXPECT_EQ(resolve("localhost:5"), std::vector{Address::loopback(5)});
  for (const char* text : {"", ":80", "1.2.3.4:", "1.2.3.4:65536", "1.2.3.4:-1", "1.2.3.4:8x",
                           "[::1", "[::1]80", "1.2.3", "example.org", "udp://a:1"})
    EXPECT_THROW(parse_address(text), InputError) << text;
}

TEST(AddressRange, HoldsWhatSharesItsPrefix) {
  const AddressRange range = AddressRange::parse("192.0.2.77/26");
  EXPECT_EQ(range.text(), "192.0.2.64/26");
  EXPECT_TRUE(range.contains(parse_address("192.0.2.127:1")));
  EXPECT_FALSE(range.contains(parse_address("192.0.2.128")));
  EXPECT_FALSE(AddressRange::parse("::/0").contains(parse_address("192.0.2.1")));
  EXPECT_FALSE(AddressRange::parse("0.0.0.0/0").contains(parse_address("2001:db8::1")));
  EXPECT_EQ(AddressRange::subscriber(parse_address("2001:db8::7")).text(), "2001:db8::/64");
  for (const char* text : {"", "192.0.2.0/33", "::/129", "192.0.2.0/", "host/8"})
    EXPECT_THROW(AddressRange::parse(text), InputError) << text;
}

TEST(KeyFile, IsMadeOncePrivateToItsOwner) {
  using std::filesystem::perms;
  const testing::TempDir dir;
  const auto path = dir.path() / "new/player.key";
  const KeyPair keys = load_or_create_key_file(path);
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_EQ(load_or_create_key_file(path).secret, keys.secret);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
  EXPECT_EQ(PublicKey::parse(keys.public_key.text()), keys.public_key);
}

TEST(KeyFile, ADamagedOneIsNamedNotQuotedAndLeftAlone) {
  const testing::TempDir dir;
  const std::string cut = key_file_text(KeyPair::generate()).substr(0, 70);
  const auto path = dir.write("server.key", cut);
  EXPECT_THAT([&] { load_or_create_key_file(path); },
              ::testing::ThrowsMessage<InputError>(
                  ::testing::AllOf(::testing::HasSubstr("server.key: not a key file"),
                                   ::testing::Not(::testing::HasSubstr(cut.substr(30))))));
  EXPECT_EQ(read_file(path, 100), cut);
  EXPECT_THROW(parse_key_file("pileup-secret-key 2 " + std::string(64, 'a'), "x"), InputError);
  EXPECT_EQ(parse_key_file(std::string(64, 'A') + "\r\n", "x").secret[0], 0xAA);
}

TEST(KnownServers, RemembersEachAndKeepsOtherLines) {
  const testing::TempDir dir;
  const auto path = dir.write("known", "# mine\nbroken:1 xyz\n");
  const KnownServers known(path);
  const PublicKey first = KeyPair::generate().public_key;
  const PublicKey second = KeyPair::generate().public_key;
  EXPECT_FALSE(known.find("a:1"));
  known.remember("a:1", first);
  known.remember("a:2", first);
  known.remember("a:1", second);
  EXPECT_EQ(known.find("a:1"), second);
  EXPECT_EQ(known.find("a:2"), first);
  EXPECT_THROW(known.find("broken:1"), InputError);
  EXPECT_THROW(known.remember("a:1\nb:1", first), InputError);
  EXPECT_THAT(read_file(path, 1000), ::testing::StartsWith("# mine\n"));
  EXPECT_THAT(known.change_warning("a:1", first), ::testing::HasSubstr(path.string()));
}

TEST(KnownServers, LeavesALaterFormatAlone) {
  const testing::TempDir dir;
  const auto path = dir.write("known", "# pileup-known-servers 2\n");
  EXPECT_THROW(KnownServers(path).remember("a:1", KeyPair::generate().public_key), InputError);
  EXPECT_EQ(read_file(path, 1000), "# pileup-known-servers 2\n");
}

TEST(Ticket, AdmitsOnePlayerToOneServerUntilItExpires) {
  const KeyPair issuer = KeyPair::generate();
  const PublicKey other = KeyPair::generate().public_key;
  const std::array issuers{other, issuer_key(issuer)};
  const Ticket ticket{KeyPair::generate().public_key, KeyPair::generate().public_key, Role::kAdmin,
                      1000};
  const std::string text = mint_ticket(ticket, issuer);
  const auto verdict = [&](std::string_view shown, std::int64_t now = 999) {
    return check_ticket(shown, issuers, ticket.player, ticket.server, now);
  };
  EXPECT_EQ(read_ticket(text + "\n"), ticket);
  EXPECT_EQ(verdict(text).refusal, "");
  EXPECT_EQ(verdict(text).role, Role::kAdmin);
  EXPECT_EQ(verdict(text, 1000).refusal, "the ticket has expired");
  EXPECT_NE(check_ticket(text, issuers, other, ticket.server, 0).refusal, "");
  EXPECT_NE(check_ticket(text, issuers, ticket.player, other, 0).refusal, "");
  EXPECT_NE(verdict(mint_ticket(ticket, KeyPair::generate())).refusal, "");
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string changed = text;
    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    EXPECT_NE(verdict(changed).refusal, "") << i;
    EXPECT_NE(verdict(text.substr(0, i)).refusal, "") << i;
  }
}

TEST(Secrets, AreEqualOnlyWhenWhole) {
  EXPECT_TRUE(secrets_equal("hunter2", "hunter2"));
  EXPECT_FALSE(secrets_equal("hunter2", "hunter"));
  EXPECT_NE(random_token(), random_token());
}

}  // namespace
}  // namespace pileup::transport
