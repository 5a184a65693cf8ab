#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include <fstream>

#include "pileup/physics/error.h"
#include "pileup/replay/reader.h"
#include "pileup/replay/recorder.h"
#include "pileup/replay/replay_state.h"
#include "pileup/replay/writer.h"
#include "pileup/testing/files.h"

namespace pileup::replay {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::uint64_t kFirstTick = 1000;

/// A car that circles far from the origin, a crate that moves once, and a player who comes and
/// goes.
Frame frame_number(std::uint32_t number, std::uint32_t cars = 1) {
  Frame frame{.tick = kFirstTick + 2 * number};
  for (std::uint64_t tick = frame.tick - (number == 0 ? 0 : 1); tick <= frame.tick; ++tick) {
    frame.journals.add(std::to_string(tick));
    frame.hashes.push_back(tick * 0x9E3779B97F4A7C15);
  }
  for (std::uint32_t index = 0; index < cars; ++index) {
    const double angle = 0.01 * number * (index + 1);
    CarSample& car = frame.cars.emplace_back(CarSample{{.id = {index, 7}, .owner = 3}});
    car.pose = {{90'000 + 50 * exact::sin(angle), 1, -50 * exact::cos(angle)},
                rotation_about({0, 1, 0}, static_cast<float>(angle))};
    car.shape[5] = {0.9F, 0.6F, -2};
  }
  if (number == 5) frame.props.push_back({.id = {4, 1}, .pose = {{1, 2, 3}}});
  if (number == 10) frame.events.emplace_back(PlayerInfo{.id = 3, .name = "Ada", .car = "default"});
  if (number == 200) frame.events.emplace_back(wire::PlayerLeft{3});
  return frame;
}

std::string recorded_file(std::uint32_t last_frame) {
  std::string bytes;
  Writer writer({.first_tick = kFirstTick}, "level", bytes);
  for (std::uint32_t number = 0; number <= last_frame; ++number) {
    Frame frame = frame_number(number);
    writer.add(frame, bytes);
  }
  writer.finish(bytes);
  return bytes;
}

std::string ten_second_file() { return recorded_file(300); }

/// Checks each frame that it reads, and returns how many.
std::uint32_t read_and_check(Reader& reader) {
  std::uint32_t count = 0;
  for (Frame frame; reader.next(frame); ++count) {
    const Frame expected = frame_number(static_cast<std::uint32_t>(frame.tick - kFirstTick) / 2);
    EXPECT_EQ(frame.hashes, expected.hashes);
    EXPECT_EQ(frame.journals.bytes(), expected.journals.bytes());
    const CarSample& car = frame.cars.at(0);
    EXPECT_EQ(car.id, expected.cars[0].id);
    EXPECT_LT(distance(car.pose.position, expected.cars[0].pose.position), 0.001);
    EXPECT_GT(dot(car.pose.rotation, expected.cars[0].pose.rotation), 0.999999);
    EXPECT_LT(length(car.shape[5] - expected.cars[0].shape[5]), 0.002);
  }
  return count;
}

TEST(ReplayFile, GivesBackWhatWasWritten) {
  const testing::TempDir dir;
  Reader reader(dir.write("a.replay", ten_second_file()));
  EXPECT_FALSE(reader.cut_short());
  EXPECT_EQ(reader.last_tick(), kFirstTick + 600);
  EXPECT_EQ(read_and_check(reader), 301U);
}

TEST(ReplayFile, AKeyFrameRestatesWhatCameBefore) {
  const testing::TempDir dir;
  Reader reader(dir.write("a.replay", ten_second_file()));
  for (const auto& [second, players] : {std::pair{9U, 0U}, {5U, 1U}}) {
    reader.seek(kFirstTick + 60 * second);
    Frame frame;
    ASSERT_TRUE(reader.next(frame));
    EXPECT_EQ(frame.tick, kFirstTick + 60 * (second - 1));
    ReplayState state;
    state.apply(frame, 60);
    EXPECT_EQ(state.match.players.size(), players);
    EXPECT_EQ(state.props.at(4).pose.position, (Position{1, 2, 3}));
    read_and_check(reader);
  }
}

TEST(ReplayFile, CutAnywhereItReadsUpToTheCut) {
  const testing::TempDir dir;
  const std::string whole = ten_second_file();
  const auto path = dir.write("cut.replay", whole);
  std::uint32_t longer = 301;
  for (std::size_t size = whole.size() - 1; size > 1000; size -= 197) {
    std::filesystem::resize_file(path, size);
    Reader reader(path);
    const std::uint32_t count = read_and_check(reader);
    EXPECT_TRUE(reader.cut_short());
    EXPECT_LE(longer - count, 18U);
    longer = count;
  }
  std::filesystem::resize_file(path, 100);
  EXPECT_THAT([&] { Reader{path}; },
              ThrowsMessage<InputError>(HasSubstr("cut.replay: the replay is cut short")));
}

TEST(ReplayFile, DamageIsNeverMisread) {
  const testing::TempDir dir;
  const std::string whole = ten_second_file();
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at += 211) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    try {
      Reader reader(dir.write("bad.replay", damaged));
      read_and_check(reader);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("bad.replay: "));
      ++refused;
    }
  }
  EXPECT_GT(refused, 30);
}

TEST(ReplayFile, EveryFlippedBitIsReportedAsDamage) {
  const testing::TempDir dir;
  const std::string whole = recorded_file(9);
  EXPECT_NO_THROW(Reader(dir.write("good.replay", whole)).check());
  const auto path = dir.write("bad.replay", whole);
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  for (std::streamoff bit = 0; bit < 8 * std::ssize(whole); ++bit) {
    const char byte = whole[bit / 8];
    file.seekp(bit / 8).put(static_cast<char>(byte ^ 1 << bit % 8)).flush();
    ASSERT_THAT([&] { Reader(path).check(); },
                ThrowsMessage<InputError>(HasSubstr("bad.replay: the replay is damaged")))
        << "bit " << bit;
    file.seekp(bit / 8).put(byte);
  }
}

TEST(ReplayFile, ACutIsNoDamage) {
  const testing::TempDir dir;
  const std::string whole = recorded_file(20);
  for (std::size_t lost = 1; lost < 60; ++lost) {
    Reader reader(dir.write("cut.replay", whole.substr(0, whole.size() - lost)));
    EXPECT_TRUE(reader.cut_short());
    EXPECT_NO_THROW(reader.check()) << lost;
  }
  const std::string zeroed = whole.substr(0, whole.size() - 26) + std::string(4096, 0);
  EXPECT_NO_THROW(Reader(dir.write("zeroed.replay", zeroed)).check());
}

TEST(ReplayFile, KeyFramesRestateWhatAModeShowsForAsLongAsItsBodyLasts) {
  const CarId second_car{1, 7};
  std::string bytes;
  Writer writer({.first_tick = kFirstTick}, "level", bytes);
  for (std::uint32_t number = 0; number <= 250; ++number) {
    Frame frame = frame_number(number, number < 200 ? 2 : 1);
    if (number == 20) {
      frame.events = {Team{1, "Red"},
                      Marker{.name = "base"},
                      Marker{.name = "it", .body = second_car},
                      CarEffects{.car = second_car, .cargo = {{"flag"}}},
                      wire::FieldUpdate{second_car, {"fuel", "9"}},
                      wire::FieldUpdate{PropId{4, 1}, {"owner", "Ada"}}};
    }
    writer.add(frame, bytes);
  }
  writer.finish(bytes);
  const testing::TempDir dir;
  Reader reader(dir.write("a.replay", bytes));
  for (const auto& [second, has_car] : {std::pair{4U, true}, {8U, false}}) {
    reader.seek(kFirstTick + std::uint64_t{60} * second);
    Frame frame;
    ASSERT_TRUE(reader.next(frame));
    ReplayState state;
    state.apply(frame, 60);
    EXPECT_EQ(state.match.teams.at(1).name, "Red");
    EXPECT_EQ(state.match.field(PropId{4, 1}, "owner"), "Ada");
    EXPECT_EQ(state.match.markers.size(), has_car ? 2U : 1U);
    EXPECT_EQ(state.match.effects(second_car) != nullptr, has_car);
    EXPECT_EQ(state.match.field(second_car, "fuel").has_value(), has_car);
  }
}

TEST(ReplayFile, SaysWhatElseAFileIs) {
  const testing::TempDir dir;
  std::string later = ten_second_file();
  later[8] = 2;
  later[17] ^= 1;  // Its checksums cover its own preamble.
  EXPECT_THAT([&] { Reader(dir.write("a", later)); },
              ThrowsMessage<InputError>(HasSubstr("a replay of format 2")));
  EXPECT_THAT([&] { Reader(dir.write("b", "format = 1")); },
              ThrowsMessage<InputError>(HasSubstr("not a Pileup replay")));
  EXPECT_THAT([&] { Reader(dir.path() / "c"); },
              ThrowsMessage<InputError>(HasSubstr("No such file")));
  ASSERT_EQ(mkfifo((dir.path() / "pipe").c_str(), 0600), 0);
  EXPECT_THROW(Reader(dir.path() / "pipe"), InputError);
  EXPECT_FALSE(has_replay_signature(dir.path() / "pipe"));
}

void record_frames(Recorder& recorder, std::uint32_t frames, std::uint32_t cars) {
  recorder.begin({.first_tick = kFirstTick}, std::make_shared<const std::string>("level"),
                 "race-../Spa");
  for (std::uint32_t number = 0; number < frames; ++number) {
    Frame frame = frame_number(number, cars);
    recorder.add(frame);
  }
}

TEST(Recorder, KeepsWithinItsQuotaAndDeletesOnlyItsOwn) {
  constexpr std::uint64_t kQuota = 100'000;
  const testing::TempDir dir;
  const auto kept = dir.write("best lap.replay", std::string(kQuota, 'x'));
  {
    Recorder recorder(dir.path(), kQuota);
    for (int round = 0; round < 8; ++round) record_frames(recorder, 300, 30);
  }
  EXPECT_TRUE(std::filesystem::remove(kept));
  std::uint64_t total = 0;
  for (const auto& entry : std::filesystem::directory_iterator(dir.path())) {
    EXPECT_THAT(entry.path().filename().string(), HasSubstr("-race----Spa"));
    total += entry.file_size();
    Reader reader(entry.path());
    EXPECT_FALSE(reader.cut_short());
    EXPECT_GT(read_and_check(reader), 30U);
  }
  EXPECT_LE(total, kQuota);
  EXPECT_GT(total, kQuota / 2);
}

TEST(Recorder, AFullDiskLeavesNoEmptyFiles) {
  const testing::TempDir dir;
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit no_room{0, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &no_room), 0);
  {
    Recorder recorder(dir.path(), 1 << 20);
    record_frames(recorder, 1, 1);
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(std::filesystem::is_empty(dir.path()));
}

TEST(Recorder, AFolderThatCannotBeWrittenEndsOnlyTheRecording) {
  const testing::TempDir dir;
  Recorder recorder(dir.write("file", "") / "replays", 1 << 20);
  record_frames(recorder, 1, 1);
  std::uint32_t number = 1;
  for (Frame frame = frame_number(1); recorder.add(frame); frame = frame_number(++number)) {
    ASSERT_LT(number, 20'000U);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace
}  // namespace pileup::replay
