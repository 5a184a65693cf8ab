#include "pileup/base/files.h"

#include <gmock/gmock.h>

#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup {

TEST(Files, RoundTripsAPrivateFileInANewFolder) {
  using std::filesystem::perms;
  const testing::TempDir folder;
  const auto path = folder.path() / "keys" / "player";
  write_file(path, "secret", FileAccess::kOwnerOnly);
  EXPECT_EQ(read_file(path, 6), "secret");
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST(Files, RefusalsNameTheFileAndTheCause) {
  const testing::TempDir folder;
  const auto refuses = [](const std::filesystem::path& path, const std::string& cause) {
    EXPECT_THAT([&] { read_file(path, 3); },
                ::testing::ThrowsMessage<InputError>(path.string() + ": " + cause));
  };
  refuses(folder.write("big", "1234"), "4 bytes, over the limit of 3");
  refuses(folder.path() / "none", "No such file or directory");
  refuses(folder.path(), "not a regular file");
}

}  // namespace pileup
