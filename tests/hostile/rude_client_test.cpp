#include <algorithm>

#include "pileup/testing/wire_client.h"
#include "siege.h"

namespace pileup::hostile {
namespace {

TEST_F(Siege, ClientsThatFloodOrNeverAcknowledgeOrNeverReadAreCutOff) {
  std::deque<testing::WireClient> rude;
  for (int i = 0; i < 4; ++i)
    rude.emplace_back(open_socket(), clock(), address, wire::Hello{.password = kPassword});
  testing::WireClient& input_flooder = rude[0];
  testing::WireClient& chat_flooder = rude[1];
  testing::WireClient& unacknowledging = rude[2];
  testing::WireClient& deaf = rude[3];
  meanwhile = [&] { std::ranges::for_each(rude, &testing::WireClient::read); };
  ASSERT_TRUE(
      run_until([&] { return std::ranges::all_of(rude, &testing::WireClient::joined); }, 2));

  unacknowledging.acknowledges_snapshots = false;
  double next_input = now();
  meanwhile = [&] {
    for (testing::WireClient* client : {&input_flooder, &chat_flooder, &unacknowledging})
      client->read();
    for (int i = 0; i < 40; ++i) input_flooder.drive({.buttons = kButtonFire | kButtonReset});
    for (int i = 0; i < 4; ++i) chat_flooder.send(wire::Say{"spam"});
    input_flooder.said.clear();
    if (now() < next_input) return;
    next_input += 1.0 / 30;
    unacknowledging.drive();
    deaf.drive();
  };
  run(2);
  EXPECT_EQ(input_flooder.dialler.reason(), transport::Reason::kFlooding);
  EXPECT_EQ(chat_flooder.dialler.reason(), transport::Reason::kFlooding);
  run(15);
  EXPECT_EQ(unacknowledging.dialler.reason(), transport::Reason::kBacklog);
  deaf.read();
  EXPECT_EQ(deaf.dialler.reason(), transport::Reason::kTimedOut);
  expect_bots_noticed_nothing();
}

}  // namespace
}  // namespace pileup::hostile
