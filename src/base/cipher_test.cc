#include "base/cipher.h"

#include <gtest/gtest.h>

namespace rowcall {
namespace {

TEST(Cipher, OnlyItsKeyUnsealsAndOnlyWhatIsWhole) {
  const ScratchFolder folder;
  const std::string bytes("a\0\xff secret", 10);
  std::string sealed = Cipher(folder.path() / "key").seal(bytes);
  Cipher cipher(folder.path() / "key");
  EXPECT_EQ(cipher.unseal(sealed), bytes);
  EXPECT_NE(cipher.seal(bytes), sealed);
  EXPECT_EQ(Cipher(folder.path() / "other").unseal(sealed), std::nullopt);
  sealed[40] = sealed[40] == 'A' ? 'B' : 'A';
  EXPECT_EQ(cipher.unseal(sealed), std::nullopt);
  EXPECT_EQ(fs::status(folder.path() / "key").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace rowcall
